/* The least-squares line of each channel on the reference. */
#pragma once

#include "reref/reference.h"
#include "stats/line_fit.h"
#include "stream/signal.h"

typedef struct Regression Regression;

/* It borrows all three. */
Regression *regression_new(const Signal *signal, Transform *reference, const ReferenceRole *roles);
void regression_free(Regression *regression);

/* Leaves out bad spans, and samples that are not finite. */
void regression_add(Regression *regression, const Block *block);

/* Unsettled rows count too, unless the channel has other bad rows, from which a filter can ring far
 * more than from an edge. Even then they count if they are most of what there is. */
LineFit regression_line(const Regression *regression, size_t channel);
