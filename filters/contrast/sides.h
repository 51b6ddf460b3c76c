/* The two sides of a contrast, from a cell's rows or from its units' means. */
#pragma once

#include "contrast/comparison.h"
#include "inference/null_scores.h"
#include "inference/observations.h"

/* What the observations' x is. */
typedef enum { SIDES_LEVELS, SIDES_COLUMN, SIDES_NUMBER } SidesKind;

/* Starts as {.kind, .mu}, and is used for cell after cell. */
typedef struct {
    SidesKind kind;
    double mu;
    Samples samples;
    size_t left_out; /* of a paired test, for having only one side */

    size_t capacity;
    size_t member_count; /* the rows or units that are compared */
    size_t *ids;
    double *a; /* what each gives to a side; NAN is nothing */
    double *b;
    double *room;
} Sides;

void sides_of_rows(Sides *sides, const Observations *observations);
/* Then replaces the rows by their units' means. False if each unit is one row, so nothing changes.
 */
bool sides_average_units(Sides *sides, const Observations *observations);
/* Scores the comparison's replicas. `total` is the number of rows or units that any cell has. */
void sides_score(Sides *sides, const Comparison *comparison, bool equal_variance, size_t total,
                 NullScores *scores);
void sides_free(Sides *sides);
