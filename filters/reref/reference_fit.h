/* The least-squares line of each channel on the reference. */
#pragma once

#include "reref/reference.h"
#include "stats/line_fit.h"
#include "stream/signal.h"

typedef struct ReferenceFit ReferenceFit;

/* It borrows all three. */
ReferenceFit *reference_fit_new(const Signal *signal, Transform *reference,
                                const ReferenceRole *roles);
void reference_fit_free(ReferenceFit *fit);

/* Leaves out bad spans, and samples that are not finite. */
void reference_fit_add(ReferenceFit *fit, const Block *block);

/* Unsettled rows count too, unless the channel has other bad rows, from which a filter can ring far
 * more than from an edge. Even then they count if they are most of what there is. */
LineFit reference_fit_line(const ReferenceFit *fit, size_t channel);
