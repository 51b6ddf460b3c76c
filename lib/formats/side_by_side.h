/* Signals of one clock and rate, as the channels of one. */
#pragma once

#include "formats/store.h"

/* The type that holds the samples of both. */
static inline SampleType sample_type_for_both(SampleType a, SampleType b) {
    return a == b ? a : SAMPLE_FLOAT64;
}

/* Copies `count` rows of `part` into rows of `whole`, from its channel `first` on. */
void rows_insert(const Signal *whole, void *rows, size_t first, const Signal *part,
                 const void *part_rows, size_t count);

/* Whether two tracks with stores have their rows at the same times. */
bool tracks_run_together(const Track *a, const Track *b);
/* Gives `track` the channels of such a one, which it takes over. */
void track_join(Track *track, Track *more);
