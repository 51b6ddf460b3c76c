#include "qlearn/marginal/nodes.h"

#include "base/memory.h"
#include "stats/random.h"

#include <gsl/gsl_qrng.h>
#include <math.h>

static double t4_quantile(double share) {
    double root = sqrt(4 * share * (1 - share));
    return copysign(2 * sqrt(fmax(cos(acos(root) / 3) / root - 1, 0)), share - 0.5);
}

double *nodes_new(size_t dimensions) {
    OWNED double *quantiles = NEW(double, NODE_COUNT);
    for (size_t i = 0; i < NODE_COUNT / 2; i++) {
        quantiles[i] = t4_quantile(((double)i + 0.5) / NODE_COUNT);
        quantiles[NODE_COUNT - 1 - i] = -quantiles[i];
    }
    /* Flipping the same bits of every point keeps the evenness, and moves the first off a corner.
     */
    OWNED size_t *flips = NEW(size_t, dimensions);
    gsl_rng *rng = random_new(0, 0);
    for (size_t k = 0; k < dimensions; k++) {
        flips[k] = gsl_rng_uniform_int(rng, NODE_COUNT);
    }
    gsl_rng_free(rng);

    double *nodes = NEW_ALIGNED(double, (dimensions * NODE_COUNT));
    OWNED double *point = NEW(double, dimensions); /* GSL leaves out the first, which is zero */
    gsl_qrng *sobol = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)dimensions);
    for (size_t i = 0; i < NODE_COUNT; i++) {
        for (size_t k = 0; k < dimensions; k++) {
            nodes[k * NODE_COUNT + i] = quantiles[(size_t)(point[k] * NODE_COUNT) ^ flips[k]];
        }
        gsl_qrng_get(sobol, point);
    }
    gsl_qrng_free(sobol);
    return nodes;
}
