/* An axis: what it measures, how far it runs, and its ticks. Starts as {0}. */
#pragma once

#include "base/dictionary.h"
#include "base/scalar.h"
#include "table/cell.h"

typedef struct {
    double at;
    const char *label; /* NULL for a minor tick */
} Tick;

typedef struct {
    const char *label;
    bool log;
    bool categorical;      /* its values stand at 0, 1, 2... in order of first appearance */
    Dictionary categories; /* their names */
    bool fractional;       /* some value is not a whole number */
    bool has_range;
    Interval range;
    size_t tick_count;
    Tick *ticks;
} Axis;

/* Where a cell lies on the axis; NAN for one that it cannot show. */
double axis_place(Axis *axis, Cell cell);
/* Widens the range to take in a place. */
void axis_include(Axis *axis, double place);
/* Ends the widening, with margins that are fractions of the range. `wanted` wins unless NAN. */
void axis_settle(Axis *axis, Interval wanted, double margin_below, double margin_above);
/* Chooses round values, or categories, that number no more than about `most`. */
void axis_choose_ticks(Axis *axis, double most);

/* From a place to its fraction of the way along the axis, and back. */
double axis_fraction(const Axis *axis, double place);
double axis_place_at(const Axis *axis, double fraction);
/* The least of 1, 2 and 5 times a power of ten that is no less than `size`. */
double axis_round_up(double size);
void axis_free(Axis *axis);
