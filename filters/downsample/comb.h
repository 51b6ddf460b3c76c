/* The first stage of a steep fall in rate, at four multiplications a sample.
 *
 * It stops only what would alias onto a narrow band around zero, by putting four zeros at Chebyshev
 * nodes around each multiple of its output rate. That makes it four moving sums in series, each
 * tuned slightly off zero. Its passband droops, which the next stage must undo. */
#pragma once

#include "downsample/tiles.h"

typedef struct {
    size_t factor; /* at least 2 */
    double guard;  /* the edge of that band, in cycles an output sample */
} CombShape;

/* The gain at a frequency in cycles an output sample. */
double comb_gain(CombShape shape, double frequency);

enum { COMB_ORDER = 4 };

/* Its COMB_ORDER * factor taps, the earliest input's first, for the caller to free. */
float *comb_response(CombShape shape);

typedef struct Comb Comb;

/* Output m lies at input m * factor. The first output is number -1. */
Comb *comb_new(CombShape shape, size_t channel_count);
void comb_restart(Comb *comb);
void comb_free(Comb *comb);

/* How many outputs `count` more inputs will complete. */
size_t comb_yield(const Comb *comb, size_t count);
/* Writes those outputs to the tiles, from row `at` on. */
void comb_run(Comb *comb, Loader *loader, Rows rows, Tiles *out, size_t at);
