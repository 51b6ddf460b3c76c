#include "stats/covariance.h"

#include "base/memory.h"

#include <string.h>

Covariance covariance_new(size_t size) {
    double *means = NEW(double, (size + 1) * size);
    return (Covariance){.size = size, .means = means, .products = means + size};
}

void covariance_free(Covariance *covariance) {
    free(covariance->means);
}

void covariance_clear(Covariance *covariance) {
    covariance->weight = 0;
    memset(covariance->means, 0, (covariance->size + 1) * covariance->size * sizeof(double));
}

/* West's update, which a large offset does not disturb. Only the lower triangle is kept. */
void covariance_add(Covariance *covariance, const double *point, double weight) {
    size_t size = covariance->size;
    double *means = covariance->means;
    covariance->weight += weight;
    double share = weight / covariance->weight;
    for (size_t i = 0; i < size; i++) {
        double deviation = point[i] - means[i];
        means[i] += share * deviation;
        for (size_t j = 0; j <= i; j++) {
            covariance->products[i * size + j] += weight * deviation * (point[j] - means[j]);
        }
    }
}

void covariance_block(const Covariance *covariance, size_t row, size_t column, size_t count,
                      double *block) {
    for (size_t i = row; i < row + count; i++) {
        for (size_t j = column; j < column + count; j++) {
            size_t index = i > j ? i * covariance->size + j : j * covariance->size + i;
            *block++ = covariance->products[index] / covariance->weight;
        }
    }
}
