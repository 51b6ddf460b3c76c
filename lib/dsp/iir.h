/* Second-order sections as a transform: causal, or run both ways to cancel their phase. */
#pragma once

#include "dsp/butterworth.h"
#include "dsp/transform.h"

/* Channels flagged in `bypass`, which may be NULL, are left alone. */
Transform *iir_new(Layout layout, const Sections *sections, const bool *bypass);

/* The backward pass runs over tiles of `lookahead` rows, counted from the start of the stretch, and
 * starts `lookahead` rows beyond each. So twice that many rows are held. */
Transform *iir_new_zero_phase(Layout layout, const Sections *sections, const bool *bypass,
                              size_t lookahead);
