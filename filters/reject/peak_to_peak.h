/* Blanks the epochs in which any channel swings too far. */
#pragma once

#include "reject/courses.h"
#include "stream/stage.h"

/* Starts as {0}, with the limit filled in. */
typedef struct {
    double limit;
    Courses courses;
    size_t amplitude;
    size_t count_column;
    size_t status_column;
    size_t rows; /* that had values */
    size_t blanked;
    size_t *excesses; /* for each course, in how many rows it was over the limit */
} PeakToPeak;

CHECKED bool peak_to_peak_start(PeakToPeak *test, const Stage *stage, Table *table, Error *err);
CHECKED bool peak_to_peak_blank(PeakToPeak *test, Table *table, Error *err);
/* Warns if most epochs were blanked, and names the channel that did most of it. */
void peak_to_peak_warn(const PeakToPeak *test, const Table *table);
void peak_to_peak_free(PeakToPeak *test);
