/* Takes a common reference from channels, sample by sample. */
#pragma once

#include "dsp/transform.h"

typedef enum { REFERENCE_AVERAGE, REFERENCE_MEDIAN } ReferenceMethod;

typedef struct {
    double gain; /* value = stored * gain + offset; the output holds values */
    double offset;
    bool gives; /* is part of the reference */
    bool takes; /* has the reference taken from it */
} ReferenceRole;

/* `roles` has one for each channel, and at least one gives. Where a sample of the reference is not
 * finite, neither is that of any channel that takes it. */
Transform *reference_new(Layout layout, const ReferenceRole *roles, ReferenceMethod method);
