/* The steps of --fit. The signal of each clock waits until its fit is known, and then goes through
 * the transform. The fits make a table of their own. */
#pragma once

#include "reref/reference.h"
#include "stream/stage.h"

typedef struct {
    double seconds; /* of each clock that are fitted; infinite for all */
    bool relative;
} FitSettings;

/* Its arguments last as long as the process. */
void fit_start(FitSettings settings, const Signal *in, Signal *out, Transform *reference,
               const ReferenceRole *roles);

CHECKED bool fit_flow(Stage *stage, const Block *block, Error *err);
CHECKED bool fit_finish_stretch(Stage *stage, Error *err);
CHECKED bool fit_drain(Stage *stage, Error *err);
