/* How alike the channels are, at a cost that grows with their number and not with its square.
 *
 * A piece of signal is read at a few evenly spaced points. The changes between those, scaled to one
 * size, are added with random signs into a short vector for each channel. Distances between such
 * count sketches are those between the whole series, within about a tenth. */
#pragma once

#include "dsp/transform.h"

enum { SIMILARITY_POINTS = 32 }; /* in a piece */

typedef struct {
    size_t channel_count;
    size_t spacing; /* rows from point to point */
    double *points; /* of this piece: points x channels */
    uint64_t change_count;
    float *sketches; /* a channel after another */
} Similarity;

Similarity similarity_new(size_t channel_count, size_t piece_rows);
void similarity_free(Similarity *similarity);

/* Adds `count` rows of values, the first of which is row `first` of the piece. */
void similarity_add(Similarity *similarity, const double *values, size_t first, size_t count);
void similarity_end_piece(Similarity *similarity, size_t row_count);

/* About 1 - r, where r is the correlation of two channels' changes. NAN if neither changes. */
double similarity_distance(const Similarity *similarity, size_t a, size_t b);
