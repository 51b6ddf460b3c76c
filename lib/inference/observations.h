/* The rows of one cell in which everything that a test needs is known. */
#pragma once

#include "inference/cell_reader.h"

/* Places in a record. */
typedef struct {
    size_t y;
    size_t x;
    const size_t *controls;
    size_t control_count;
    size_t factor_count; /* so many of the last controls have levels, even if these are numbers */
} TestPlaces;

/* Starts as {0}, and is used for cell after cell. */
typedef struct {
    bool changed;    /* in more than y, since the cell before: what was made of them is stale */
    const double *y; /* valid until the next cell */
    Design design;   /* a control of labels has become a series of 0 and 1 for each but the first */
    size_t *rows;    /* the number of each among the cell's */
    size_t unit_count;
    size_t *unit_ids;
    size_t *unit_starts; /* and the end of the last unit, which rows with no unit follow */

    double *values;
    Position *positions;
    double *gathered_y;
    bool *y_known; /* for each of the cell's rows; NULL when all are */
} Observations;

CHECKED bool observe(Observations *observations, CellReader *reader, const TestPlaces *places,
                     Error *err);
void observations_free(Observations *observations);

static inline Design observations_of_unit(const Observations *observations, size_t unit) {
    const size_t *starts = observations->unit_starts;
    return design_part(observations->design, starts[unit], starts[unit + 1] - starts[unit]);
}
