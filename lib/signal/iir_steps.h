/* The steps of a recursive filter. It leaves auxiliary channels alone, and marks as unsettled the
 * rows in which it still rings: from the start of a stretch, from a bad span, or from a sample that
 * is not finite. */
#pragma once

#include "dsp/butterworth.h"
#include "stream/stage.h"

typedef struct {
    bool zero_phase;
    double settled; /* the share of its first error that a settled filter may still have */
} IirSettings;

/* Called by the filter's start step, with its two signals. */
CHECKED bool iir_use(const Sections *sections, IirSettings settings, const Signal *in, Signal *out,
                     Error *err);

bool iir_flow(Stage *stage, const Block *block, Error *err);
bool iir_finish(Stage *stage, Error *err);
