#include "stats/replicas.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "stats/random.h"
#include "stats/series.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

enum { VECTORS_AT_ONCE = 8, AT_ONCE = VECTORS_AT_ONCE * FLOAT_LANES, MOST_ROTATED = 5, SEED = 1 };

/* Keeps the t of a perfect correlation finite. */
static const float LEAST_UNEXPLAINED = 1e-6F;

size_t replicas_room(size_t count) {
    return divide_up(count, AT_ONCE) * AT_ONCE;
}

static Replicas replicas_new(size_t count, size_t member_count) {
    return (Replicas){.count = count,
                      .member_count = member_count,
                      .weights = NEW_ALIGNED(float, replicas_room(count) * member_count),
                      .values = NEW(float, member_count + replicas_room(count))};
}

static void set_weights(Replicas *replicas, size_t replica, const double *weights) {
    float *first = replicas->weights + replica / AT_ONCE * AT_ONCE * replicas->member_count;
    for (size_t i = 0; i < replicas->member_count; i++) {
        first[i * AT_ONCE + replica % AT_ONCE] = (float)weights[i];
    }
}

static void draw_signs(gsl_rng *rng, size_t replica, bool enumerated, size_t total, double *signs) {
    for (size_t i = 0; i < total; i++) {
        if (replica == 0 || enumerated) {
            signs[i] = enumerated && replica >> i & 1 ? -1 : 1;
        } else if (total <= MOST_ROTATED) {
            signs[i] = gsl_ran_ugaussian(rng);
        } else {
            signs[i] = gsl_rng_get(rng) & 1 ? -1 : 1;
        }
    }
}

Replicas replicas_of_signs(Members members, size_t wanted) {
    /* Tests are two-sided, so the last member need never change its sign. */
    bool enumerated = members.total > MOST_ROTATED && members.total <= 32 &&
                      (size_t)1 << (members.total - 1) <= wanted + 1;
    Replicas replicas =
        replicas_new(enumerated ? (size_t)1 << (members.total - 1) : wanted + 1, members.count);
    OWNED double *signs = NEW(double, members.total);
    OWNED double *weights = NEW(double, members.count);
    gsl_rng *rng = random_new(SEED, 0);
    for (size_t replica = 0; replica < replicas.count; replica++) {
        draw_signs(rng, replica, enumerated, members.total, signs);
        for (size_t i = 0; i < members.count; i++) {
            weights[i] = signs[members.ids[i]];
        }
        series_normalise(weights, members.count);
        set_weights(&replicas, replica, weights);
    }
    gsl_rng_free(rng);
    return replicas;
}

Replicas replicas_of_orders(Members members, const double *x, size_t wanted) {
    Replicas replicas = replicas_new(wanted + 1, members.count);
    OWNED size_t *member_of = NEW(size_t, members.total); /* from 1; 0 for none */
    OWNED size_t *order = NEW(size_t, members.total);
    OWNED double *weights = NEW(double, members.count);
    for (size_t i = 0; i < members.count; i++) {
        member_of[members.ids[i]] = i + 1;
    }
    for (size_t id = 0; id < members.total; id++) {
        order[id] = id;
    }
    set_weights(&replicas, 0, x);
    gsl_rng *rng = random_new(SEED, 1);
    for (size_t replica = 1; replica < replicas.count; replica++) {
        gsl_ran_shuffle(rng, order, members.total, sizeof *order);
        for (size_t i = 0; i < members.count; i++) {
            /* Following the cycle past those who are absent leaves an order of those present. */
            size_t id = order[members.ids[i]];
            while (!member_of[id]) {
                id = order[id];
            }
            weights[i] = x[member_of[id] - 1];
        }
        set_weights(&replicas, replica, weights);
    }
    gsl_rng_free(rng);
    return replicas;
}

void replicas_free(Replicas *replicas) {
    free(replicas->weights);
    free(replicas->values);
    *replicas = (Replicas){0};
}

/* Each replica's weighted sum of replicas->values. */
VECTORISED static void sum_weighted(const Replicas *replicas, float *sums) {
    const float *weights = replicas->weights;
    for (size_t first = 0; first < replicas->count; first += AT_ONCE) {
        Floats partial[VECTORS_AT_ONCE] = {0};
        for (size_t i = 0; i < replicas->member_count; i++, weights += AT_ONCE) {
#pragma GCC unroll 8
            for (size_t v = 0; v < VECTORS_AT_ONCE; v++) {
                partial[v] += replicas->values[i] * *(const Floats *)(weights + v * FLOAT_LANES);
            }
        }
#pragma GCC unroll 8
        for (size_t v = 0; v < VECTORS_AT_ONCE; v++) {
            *(Floats *)(sums + first + v * FLOAT_LANES) = partial[v];
        }
    }
}

VECTOR_INLINE Floats root_of_at_least(Floats values, float least) {
    Ints low = values < least;
    values = (Floats)(((Ints)values & ~low) | ((Ints)((Floats){0} + least) & low));
    Floats roots;
    for (size_t i = 0; i < FLOAT_LANES; i++) {
        roots[i] = sqrtf(values[i]);
    }
    return roots;
}

VECTORISED void correlations_to_t(float *values, size_t count, double df) {
    float scale = (float)sqrt(df);
    for (size_t i = 0; i < count; i += FLOAT_LANES) {
        Floats r = *(Floats *)(values + i);
        *(Floats *)(values + i) = scale * r / root_of_at_least(1 - r * r, LEAST_UNEXPLAINED);
    }
}

static void load_normalised(Replicas *replicas, const double *values) {
    double squares = series_dot(values, values, replicas->member_count);
    double scale = squares > 0 ? 1 / sqrt(squares) : 0;
    for (size_t i = 0; i < replicas->member_count; i++) {
        replicas->values[i] = (float)(values[i] * scale);
    }
}

void replicas_t(Replicas *replicas, const double *values, double df, float *t) {
    load_normalised(replicas, values);
    sum_weighted(replicas, t);
    correlations_to_t(t, replicas_room(replicas->count), df);
}

/* The values sum to 0 and their squares to 1, so side a's sums give side b's. */
VECTORISED static void sums_to_welch_t(float *sums, const float *squares, size_t count, float a,
                                       float b) {
    for (size_t i = 0; i < count; i += FLOAT_LANES) {
        Floats sum = *(Floats *)(sums + i);
        Floats square = *(const Floats *)(squares + i);
        Floats variance =
            (square - sum * sum / a) / (a * (a - 1)) + (1 - square - sum * sum / b) / (b * (b - 1));
        *(Floats *)(sums + i) =
            sum * (1 / a + 1 / b) / root_of_at_least(variance, LEAST_UNEXPLAINED / (a * b));
    }
}

void replicas_welch_t(Replicas *replicas, const double *values, size_t a_count, float *t) {
    size_t count = replicas->member_count;
    load_normalised(replicas, values);
    sum_weighted(replicas, t);
    for (size_t i = 0; i < count; i++) {
        replicas->values[i] *= replicas->values[i];
    }
    float *squares = replicas->values + count;
    sum_weighted(replicas, squares);
    sums_to_welch_t(t, squares, replicas_room(replicas->count), (float)a_count,
                    (float)(count - a_count));
}
