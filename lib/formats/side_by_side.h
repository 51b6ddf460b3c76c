/* Signals of one clock and rate, as the channels of one. */
#pragma once

#include "formats/store.h"

/* The type that holds the samples of both. */
static inline SampleType sample_type_for_both(SampleType a, SampleType b) {
    return a == b ? a : SAMPLE_FLOAT64;
}

/* Some rows of one such signal. */
typedef struct {
    const Signal *signal;
    const unsigned char *rows;
} SignalPart;

/* Writes `count` rows of `whole`, whose channels are those of the parts in turn. */
void rows_join(const Signal *whole, const SignalPart *parts, size_t part_count, size_t count,
               void *rows);

/* Whether two tracks with stores have their rows at the same times. */
bool tracks_run_together(const Track *a, const Track *b);
/* Gives `track` the channels of such a one, which it takes over. */
void track_join(Track *track, Track *more);
