#include "qlearn/marginal/nodes.h"

#include "base/memory.h"
#include "model/traits.h"
#include "stats/random.h"

#include <math.h>

/* Found a coordinate at a time, the j-th with weight 1/j, so that the worst-case error (P2) is near
 * the least possible at every size from 16 to NODE_COUNT. */
static const size_t strides[] = {1,    3367, 2589, 1973, 1591, 3889, 3873, 3409, 2447, 3999, 1893,
                                 3917, 627,  3081, 375,  267,  339,  3021, 3599, 2059, 137,  4065,
                                 651,  1577, 1419, 2229, 2719, 1059, 3971, 1233, 3857, 2489};
_Static_assert(COUNT_OF(strides) >= MAX_TRAITS, "each coordinate has a stride");

static double t4_quantile(double share) {
    double root = sqrt(4 * share * (1 - share));
    return copysign(2 * sqrt(fmax(cos(acos(root) / 3) / root - 1, 0)), share - 0.5);
}

static size_t with_bits_reversed(size_t index) {
    size_t reversed = 0;
    for (size_t bit = 1; bit < NODE_COUNT; bit *= 2) {
        reversed = 2 * reversed + ((index & bit) != 0);
    }
    return reversed;
}

float *nodes_new(size_t dimensions) {
    OWNED float *quantiles = NEW(float, NODE_COUNT);
    for (size_t i = 0; i < NODE_COUNT / 2; i++) {
        quantiles[i] = (float)t4_quantile(((double)i + 0.5) / NODE_COUNT);
        quantiles[NODE_COUNT - 1 - i] = -quantiles[i];
    }
    /* Shifting every point alike keeps the evenness, and moves the first off a corner. */
    size_t shifts[MAX_TRAITS];
    gsl_rng *rng = random_new(0, 0);
    for (size_t k = 0; k < dimensions; k++) {
        shifts[k] = gsl_rng_uniform_int(rng, NODE_COUNT);
    }
    gsl_rng_free(rng);

    float *nodes = NEW_ALIGNED(float, (dimensions * NODE_COUNT));
    for (size_t i = 0; i < NODE_COUNT; i++) {
        const size_t steps = with_bits_reversed(i);
        for (size_t k = 0; k < dimensions; k++) {
            nodes[k * NODE_COUNT + i] = quantiles[(shifts[k] + steps * strides[k]) % NODE_COUNT];
        }
    }
    return nodes;
}
