#include "stats/random.h"

#include "base/memory.h"
#include "stats/xoshiro.h"

/* xoshiro256++ as a GSL generator. GSL's own take only 32 bits of seed, so
 * a hundred thousand branches would be likely to hold two that are the same. */
typedef struct {
    uint64_t words[4];
} State;

static uint64_t advance(State *state) {
    return XOSHIRO_NEXT(state->words);
}

/* SplitMix64, which its authors advise for seeding. */
static uint64_t split(uint64_t *counter) {
    *counter += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t word = (*counter ^ *counter >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

static void set_state(void *state, unsigned long seed) {
    uint64_t counter = seed;
    for (size_t i = 0; i < COUNT_OF(((State *)state)->words); i++) {
        ((State *)state)->words[i] = split(&counter);
    }
}

static unsigned long next_integer(void *state) {
    return advance(state) >> 32;
}

static double next_fraction(void *state) {
    return (double)(advance(state) >> 11) * 0x1p-53;
}

static const gsl_rng_type xoshiro = {
    "xoshiro256++", UINT32_MAX, 0, sizeof(State), set_state, next_integer, next_fraction,
};

void random_restart(gsl_rng *rng, uint64_t seed, uint64_t branch) {
    gsl_rng_set(rng, split(&seed) ^ branch);
}

gsl_rng *random_new(uint64_t seed, uint64_t branch) {
    gsl_rng *rng = gsl_rng_alloc(&xoshiro);
    if (!rng) {
        memory_exhausted();
    }
    random_restart(rng, seed, branch);
    return rng;
}
