/* The cheapest cascade of Kaiser-windowed low-pass filters for a fall in rate. */
#pragma once

#include <stddef.h>

enum { MAX_DECIMATORS = 3 };

/* Output m lies at input position m * step, and is a weighted sum of `tap_count` inputs, the first
 * of them `lead` before the whole part of that position. */
typedef struct {
    double step;
    size_t lead;
    size_t tap_count;
    size_t phase_count; /* 0 when the step is whole */
    float *taps;        /* owned; set p of phase_count + 1 is for the fraction p / phase_count */
} Decimator;

/* `ratio` is the old rate over the new: about 1, or more. Returns the number of stages. */
size_t antialias_design(double ratio, Decimator stages[MAX_DECIMATORS]);

/* The taps for an output that lies `fraction` past an input, written to `scratch` if need be. */
const float *decimator_taps(const Decimator *decimator, double fraction, float *scratch);
