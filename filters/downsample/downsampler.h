/* Lowers the sampling rate without aliasing or shifting time. */
#pragma once

#include "dsp/transform.h"

/* `ratio` is the old rate over the new: about 1, or more. Output m lies at input position m *
 * ratio, so n rows give ceil(n / ratio). Beyond its ends a stretch is taken to keep its first and
 * last values.
 */
Transform *downsampler_new(Layout layout, double ratio);

/* An output waits for the input this many rows past its position, and is made of no input that lies
 * a further `ratio` rows away on either side. */
double downsampler_reach(const Transform *transform);
