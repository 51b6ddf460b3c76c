/* How a window is cut up to be compared with its baseline.
 *
 * The logarithm of a noisy power is too low on average, and the more so the shorter its window. So
 * the longer of the two is cut into pieces as long as the other, and their logarithms are averaged.
 *
 * A filter carries a response back into a baseline that ends just before the event. So each band
 * uses only as many tenths of the baseline as end early enough for it. */
#pragma once

#include "dsp/spectral_estimator.h"

enum { BASELINE_TENTHS = 10, LEAST_TENTHS = 2 };

/* For the bands that use the same tenths. These count into Pieces.spans. */
typedef struct {
    size_t whole;
    size_t first; /* pieces that lie end to end */
    size_t count;
    size_t last; /* one that overlaps them to reach the end, or SIZE_MAX */
} Cut;

/* Starts as {0}. */
typedef struct {
    uint8_t *tenths; /* of each band; under LEAST_TENTHS, it has no baseline */
    Cut cuts[BASELINE_TENTHS + 1];
    size_t count;
    size_t capacity;
    Span *spans; /* in rows from the window's start */
} Pieces;

/* In rows. */
typedef struct {
    int64_t window;
    int64_t baseline;
    double lead; /* from the end of the baseline to the event */
} ComparedRows;

void pieces_cut(Pieces *pieces, const EstimatorPlan *plan, ComparedRows rows, bool of_baseline);
void pieces_free(Pieces *pieces);

/* Given the power in each span, of `count` outputs and bands, writes that of the whole and the mean
 * of the pieces in dB. `measured` is overwritten. */
void pieces_combine(const Pieces *pieces, size_t band_count, size_t count, float *measured,
                    float *power, float *decibels);
