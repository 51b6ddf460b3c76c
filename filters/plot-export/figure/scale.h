/* The scale on one axis of a figure: what it measures, how far it runs, and its ticks. Starts as
 * {0}. */
#pragma once

#include "base/dictionary.h"
#include "base/scalar.h"
#include "base/text.h"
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
    bool is_axis;          /* of a table, or was one */
    bool grounded;         /* it has no margin below 0 */
    Names names;           /* optional: what to call the places 1, 2, 3... */
    size_t hidden_count;   /* of values that a logarithmic axis has no place for */
    bool has_range;
    Interval range;
    size_t tick_count;
    Tick *ticks;
} Scale;

/* Where a cell lies on the axis; NAN for one that it cannot show. */
double scale_place(Scale *axis, Cell cell);
/* Widens the range to take in a place. */
void scale_include(Scale *axis, double place);
/* Ends the widening, with margins that are fractions of the range. `wanted` wins unless NAN. */
void scale_settle(Scale *axis, Interval wanted, double margin_below, double margin_above);
/* Chooses round values, or categories, that number no more than about `most`. */
void scale_choose_ticks(Scale *axis, double most);

/* From a place to its fraction of the way along the axis, and back. */
double scale_fraction(const Scale *axis, double place);
double scale_place_at(const Scale *axis, double fraction);
/* The least of 1, 2 and 5 times a power of ten that is no less than `size`. */
double scale_round_up(double size);
void scale_free(Scale *axis);
