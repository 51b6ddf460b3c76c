/* Kenyon-cell codes. Each stimulus excites 25 of 500 cells, equally, to unit length.
 *
 * Every pattern in the model is a sum of codes, and is only ever used in dot products. So patterns
 * are kept in an orthonormal basis of the codes, with a dimension for each stimulus. That gives the
 * results of the 500 cells without their 500 x 500 matrix. */
#pragma once

#include <gsl/gsl_rng.h>

enum { KENYON_CELLS = 500, CODE_CELLS = 25, MAX_STIMULI = KENYON_CELLS / CODE_CELLS };

typedef struct {
    double at[MAX_STIMULI];
} Pattern;

double pattern_dot(const Pattern *a, const Pattern *b);
/* pattern += scale * other */
void pattern_add(Pattern *pattern, double scale, const Pattern *other);

/* Without a generator the codes share no cell. */
void codes_draw(Pattern *codes, size_t count, gsl_rng *rng);
/* The codes of stimuli that each excite the CODE_CELLS cells listed. */
void codes_of_cells(Pattern *codes, size_t count, const int *cells);
