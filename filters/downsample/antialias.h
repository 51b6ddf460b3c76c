/* The filters for a fall in rate: a comb, where the fall is steep enough, and then a
 * Kaiser-windowed low-pass. They are flat to 0.4 of the new rate, and take 80 dB from what would
 * alias there. */
#pragma once

#include "downsample/comb.h"

/* Output m of the low-pass lies at its input's position m * step. It is a weighted sum of
 * `tap_count` inputs, the first of them `lead` before the whole part of that position. */
typedef struct {
    CombShape comb; /* with a factor of 1, there is none */
    double step;
    size_t lead;
    size_t tap_count;
    size_t phase_count; /* 0 when the step is whole */
    float *taps;        /* owned; set p of phase_count + 1 is for the fraction p / phase_count */
} Antialias;

/* `ratio` is the old rate over the new: about 1, or more. */
Antialias antialias_design(double ratio);

/* The taps for an output that lies `fraction` past an input, written to `scratch` if need be. */
const float *antialias_taps(const Antialias *filter, double fraction, float *scratch);
