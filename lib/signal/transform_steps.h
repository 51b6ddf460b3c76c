/* The steps of a filter that is one transform of its signal. A process has one such filter. */
#pragma once

#include "dsp/butterworth.h"
#include "dsp/transform.h"
#include "stream/stage.h"

/* Called by the filter's start step, with its two signals. The transform lasts as long as
 * the process. With NULL, the samples go on as they are. */
void transform_use(Transform *transform, const Signal *in, Signal *out);

/* The same for recursive filters, which leave auxiliary channels alone. */
CHECKED bool transform_use_sections(const Sections *sections, bool zero_phase, const Signal *in,
                                    Signal *out, Error *err);

bool transform_flow(Stage *stage, const Block *block, Error *err);
bool transform_finish(Stage *stage, Error *err);
