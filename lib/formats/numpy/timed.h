/* A NumPy matrix with the time in its first column, as plot-export writes a signal. It is read as a
 * table, so that the times give its start and its pauses (table_signal.h). */
#pragma once

#include "formats/numpy/array.h"
#include "formats/reader.h"

/* What a reader needs for this, in place of a Recording. */
typedef struct {
    Reader reader;
    Npy npy;
    size_t next_row;
} TimedNpy;

/* Whether the first column rises by a period a row, and the options do not count it as a channel.
 */
CHECKED bool npy_has_times(const Npy *npy, const ReadOptions *options, bool *timed, Error *err);
void npy_start_timed(TimedNpy *self, const Npy *npy);
