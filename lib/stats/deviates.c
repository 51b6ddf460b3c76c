#include "stats/deviates.h"

#include "base/memory.h"
#include "stats/random.h"

void deviates_start(Deviates *deviates, uint64_t seed, uint64_t branch) {
    gsl_rng *rng = random_new(seed, branch);
    for (size_t word = 0; word < COUNT_OF(deviates->words); word++) {
        for (size_t lane = 0; lane < DOUBLE_LANES; lane++) {
            uint64_t upper = gsl_rng_get(rng);
            deviates->words[word][lane] = upper << 32 | gsl_rng_get(rng);
        }
    }
    gsl_rng_free(rng);
}

/* Box and Muller's transform, with the angle doubled from a half turn to a whole one. The radii
 * and angles are made in separate passes, whose shorter chains the CPU can overlap. */
VECTORISED void deviates_normal(Deviates *deviates, Doubles *first, Doubles *second, size_t count) {
    Deviates local = *deviates;
    for (size_t i = 0; i < count; i++) {
        first[i] = deviates_uniform(&local);
        second[i] = deviates_sine(&local);
    }
    *deviates = local;
    for (size_t i = 0; i < count; i++) {
        first[i] = -2 * doubles_log(first[i]);
    }
    for (size_t i = 0; i < count; i++) {
        Doubles radius = doubles_sqrt(first[i]);
        Doubles sine = second[i];
        Doubles cosine = doubles_sqrt(doubles_max(1 - sine * sine, doubles_of(0)));
        first[i] = radius * (1 - 2 * sine * sine);
        second[i] = radius * 2 * sine * cosine;
    }
}
