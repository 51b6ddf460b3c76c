#include "qlearn/marginal/component.h"

#include "base/memory.h"
#include "stats/cholesky.h"

/* L over the target's SD. The t's own SD is 1.4, so the component is well the wider. Width finds
 * far ridges, but wastes a share of the points for each dimension. */
static double tightness_of(size_t size) {
    return 1 + 0.9 / (double)size_max(size, 3);
}

static size_t sum_count(size_t size) {
    return 2 + size + size * size;
}

static void measure(Component *component) {
    const size_t size = component->size;
    double height = 1;
    for (size_t i = 0; i < size; i++) {
        const double reciprocal = 1 / component->lower[i * size + i];
        height *= 0.375 * reciprocal;
        component->rough[i] = (float)component->centre[i];
        component->rough[size + i] = (float)reciprocal;
    }
    for (size_t i = 0; i < size * size; i++) {
        component->rough[2 * size + i] = (float)component->lower[i];
    }
    component->log_height = log(height);
}

Component component_new(size_t size, const double *centre, double *covariance) {
    double *numbers = NEW(double, (size + 1) * size);
    Component component = {.size = size,
                           .centre = memcpy(numbers, centre, size * sizeof *centre),
                           .lower = numbers + size,
                           .rough = NEW(float, (size + 2) * size),
                           .sums = NEW(Real, sum_count(size))};
    const double tightness = tightness_of(size);
    bool sound = cholesky_factor(covariance, size);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j <= i; j++) {
            component.lower[i * size + j] = sound ? tightness * covariance[i * size + j] : i == j;
        }
    }
    measure(&component);
    return component;
}

void component_free(Component *component) {
    free(component->centre);
    free(component->rough);
    free(component->sums);
}

void component_clear(Component *component) {
    memset(component->sums, 0, sum_count(component->size) * sizeof *component->sums);
}

void component_rescale(Component *component, float factor) {
    for (size_t i = 0; i < sum_count(component->size); i++) {
        component->sums[i] *= i == 1 ? factor * factor : factor;
    }
}

void component_adapt(Component *component) {
    size_t size = component->size;
    double weight = component_weight(component);
    double effective = weight * weight / real_sum(component->sums[1]);
    if (!(effective >= 0.5)) {
        return;
    }
    const double tightness = tightness_of(size);
    double trust = effective / (effective + (double)size + 1);
    double mean[MAX_TRAITS];
    double spread[MAX_TRAITS * MAX_TRAITS];
    for (size_t i = 0; i < size; i++) {
        mean[i] = trust * real_sum(component->sums[2 + i]) / weight;
        for (size_t j = 0; j <= i; j++) {
            double product = real_sum(component->sums[2 + size + i * size + j]) / weight;
            spread[i * size + j] = tightness * tightness * (trust * product - mean[i] * mean[j]) +
                                   (i == j ? 1 - trust : 0);
        }
    }
    if (!cholesky_factor(spread, size)) {
        return;
    }
    for (size_t i = 0; i < size; i++) {
        double *row = component->lower + i * size;
        for (size_t j = 0; j <= i; j++) {
            component->centre[i] += row[j] * mean[j];
            row[j] *= spread[j * size + j];
            for (size_t k = j + 1; k <= i; k++) {
                row[j] += row[k] * spread[k * size + j];
            }
        }
    }
    measure(component);
}

Component component_split(Component *component) {
    const double apart = 0.75; /* SDs from the centre to each half's */
    size_t size = component->size;
    const double tightness = tightness_of(size);
    double covariance[MAX_TRAITS * MAX_TRAITS] = {0};
    size_t widest = 0;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            for (size_t k = 0; k <= size_min(i, j); k++) {
                covariance[i * size + j] += component->lower[i * size + k] *
                                            component->lower[j * size + k] /
                                            (tightness * tightness);
            }
        }
        widest = covariance[i * size + i] > covariance[widest * size + widest] ? i : widest;
    }
    double shift[MAX_TRAITS];
    double centre[MAX_TRAITS];
    for (size_t i = 0; i < size; i++) {
        shift[i] = apart * covariance[i * size + widest] / sqrt(covariance[widest * size + widest]);
        centre[i] = component->centre[i] + shift[i];
        component->centre[i] -= shift[i];
    }
    for (size_t i = 0; i < size * size; i++) {
        covariance[i] -= shift[i / size] * shift[i % size];
    }
    Component half = component_new(size, centre, covariance);
    memcpy(component->lower, half.lower, size * size * sizeof *half.lower);
    measure(component);
    return half;
}
