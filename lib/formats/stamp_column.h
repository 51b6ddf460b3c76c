/* Places a track's rows by an array with a time stamp for each, where no header gives their rate.
 */
#pragma once

#include "formats/store.h"

typedef struct {
    const char *name; /* for messages */
    size_t count;
    bool single; /* the stamps were float32, and so are rounded */
    const void *source;
    bool (*read)(const void *source, size_t first, size_t count, double *stamps, Error *err);
} StampColumn;

/* Sets the track's rate too. Errors do not name the input. */
CHECKED bool stamp_column_place(const StampColumn *column, Track *track, const Input *input,
                                Error *err);
