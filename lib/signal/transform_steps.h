/* The steps of a filter that is one transform of its signal. A process has one such filter. */
#pragma once

#include "dsp/transform.h"
#include "stream/stage.h"

/* Adds to `out` what a bad span of the input spoils in the output. Both count rows from the start
 * of the stretch. It must not reach back to rows that left before the span arrived. */
typedef void SpanSpread(BadSpan span, BadSpanList *out);

/* Called by the filter's start step, with its two signals. It may be called again between
 * stretches, and then frees the transform before. With NULL for either, the samples or the spans go
 * on as they are. */
void transform_use(Transform *transform, SpanSpread *spread, const Signal *in, Signal *out);

bool transform_flow(Stage *stage, const Block *block, Error *err);
bool transform_finish(Stage *stage, Error *err);

/* For a filter with steps of its own around those: marks output rows that have not left yet. */
void transform_mark(BadSpan span);
/* The input rows of this stretch so far. */
int64_t transform_rows_taken(void);
