/* The scale on which a parameter is searched. Rates and beta trade off along curves of constant
 * product, which logarithmic axes make straight. */
#pragma once

#include "learn/choice/model.h"

/* value = origin + span / (1 + exp(-position)), or the position itself when the span is zero. */
typedef struct {
    Interval range; /* of values */
    Interval box;   /* of positions */
    double origin;
    double span;
} SearchAxis;

/* Reaches each end of the range at which the prior allows an optimum. */
SearchAxis axis_for_search(const ChoiceModel *model, Parameter parameter);
/* Puts the ends of the range out of reach, which makes a posterior nearly normal. */
SearchAxis axis_for_posterior(const ChoiceModel *model, Parameter parameter);
/* A logistic axis that would end this far below and above the range. */
SearchAxis axis_with_margins(Interval range, double below, double above);

/* Both keep within the range and the box. */
double axis_value(const SearchAxis *axis, double position);
double axis_position(const SearchAxis *axis, double value);
/* log(d value / d position). */
double axis_log_stretch(const SearchAxis *axis, double position);
