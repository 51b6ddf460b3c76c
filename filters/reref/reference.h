/* Takes a common reference from channels, sample by sample. */
#pragma once

#include "dsp/transform.h"

typedef enum { REFERENCE_AVERAGE, REFERENCE_MEDIAN } ReferenceMethod;

/* What is taken from a channel: slope * reference + intercept. */
typedef struct {
    double slope;
    double intercept;
} ReferenceScale;

typedef struct {
    double gain; /* value = stored * gain + offset; the output holds values */
    double offset;
    bool gives; /* is part of the reference */
    bool takes; /* has the reference taken from it */
} ReferenceRole;

/* `roles` has one for each channel, and at least one gives. Where a sample of the reference is not
 * finite, neither is that of any channel that takes it. */
Transform *reference_new(Layout layout, const ReferenceRole *roles, ReferenceMethod method);

/* `scales` has one for each channel. If `relative`, what is left of a channel is given as a
 * percentage of what was taken, and is NaN where that is not above zero. */
void reference_set_scales(Transform *transform, const ReferenceScale *scales, bool relative);

/* Some rows before the reference is taken from them. They last until the transform's next step. */
typedef struct {
    size_t count;
    double *grid;
    const double *references; /* one for each row */
} ReferencedRows;

/* Takes as many of the rows as suits it. */
ReferencedRows reference_measure(Transform *transform, Rows rows);
