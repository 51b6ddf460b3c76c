#include "learn/engram/codes.h"

#include <gsl/gsl_randist.h>
#include <math.h>

double pattern_dot(const Pattern *a, const Pattern *b) {
    double sum = 0;
    for (size_t i = 0; i < MAX_STIMULI; i++) {
        sum += a->at[i] * b->at[i];
    }
    return sum;
}

void pattern_add(Pattern *pattern, double scale, const Pattern *other) {
    for (size_t i = 0; i < MAX_STIMULI; i++) {
        pattern->at[i] += scale * other->at[i];
    }
}

static double overlap(const int *a, const int *b) {
    double shared = 0;
    for (size_t i = 0; i < CODE_CELLS; i++) {
        for (size_t j = 0; j < CODE_CELLS; j++) {
            shared += a[i] == b[j];
        }
    }
    return shared / CODE_CELLS;
}

/* The rows of the Cholesky factor of the overlaps have those overlaps as their dot products. */
void codes_of_cells(Pattern *codes, size_t count, const int *cells) {
    for (size_t i = 0; i < count; i++) {
        codes[i] = (Pattern){0};
        for (size_t j = 0; j < i; j++) {
            double rest = overlap(&cells[i * CODE_CELLS], &cells[j * CODE_CELLS]) -
                          pattern_dot(&codes[i], &codes[j]);
            codes[i].at[j] = rest / codes[j].at[j];
        }
        codes[i].at[i] = sqrt(1 - pattern_dot(&codes[i], &codes[i]));
    }
}

void codes_draw(Pattern *codes, size_t count, gsl_rng *rng) {
    int all[KENYON_CELLS];
    int chosen[KENYON_CELLS];
    for (int cell = 0; cell < KENYON_CELLS; cell++) {
        all[cell] = cell;
    }
    for (size_t i = 0; rng && i < count; i++) {
        gsl_ran_choose(rng, &chosen[i * CODE_CELLS], CODE_CELLS, all, KENYON_CELLS, sizeof *all);
    }
    codes_of_cells(codes, count, rng ? chosen : all);
}
