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
} PeakToPeak;

CHECKED bool peak_to_peak_start(PeakToPeak *test, const Stage *stage, Table *table, Error *err);
CHECKED bool peak_to_peak_blank(PeakToPeak *test, Table *table, Error *err);
