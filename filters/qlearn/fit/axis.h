/* The scale on which a parameter is searched. Rates and beta trade off along curves of constant
 * product, which logarithmic axes make straight. */
#pragma once

#include "model/model.h"

/* value = origin + span f(position), where f is the logistic function for a share, the exponential
 * for a gain, and the position itself for an offset. */
typedef struct {
    ParameterKind kind;
    Interval range; /* of values */
    Interval box;   /* of positions */
    Interval ends;  /* the values at the box's walls */
    double origin;
    double span;
} SearchAxis;

/* Reaches each end of the range at which the prior allows an optimum. */
SearchAxis axis_for_search(const Parameter *parameter);
/* Puts the ends of the range out of reach, which makes a posterior nearly normal. */
SearchAxis axis_for_posterior(const Parameter *parameter);

/* Both keep within the range and the box. */
double axis_value(const SearchAxis *axis, double position);
double axis_position(const SearchAxis *axis, double value);
