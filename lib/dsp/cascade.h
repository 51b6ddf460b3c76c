/* Runs second-order sections over every channel of a grid.
 *
 * A channel starts in the steady state of its first finite sample. A sample that is not finite
 * comes out as NaN, and the filter sees the last good one in its place. */
#pragma once

#include "dsp/butterworth.h"

#include <stdbool.h>

typedef struct Cascade Cascade;

/* Channels flagged in `bypass`, which may be NULL, come out as they went in. */
Cascade *cascade_new(const Sections *sections, size_t channel_count, const bool *bypass);
void cascade_restart(Cascade *cascade);
void cascade_free(Cascade *cascade);

/* Filters `count` rows, each `stride` doubles after the one before, so a negative stride runs back
 * in time. `out` may be `in`, or NULL when only the state is wanted. */
void cascade_run(Cascade *cascade, const double *in, double *out, size_t count, ptrdiff_t stride);

/* After a channel goes flat a filter's state decays into subnormal numbers, which x86 is slow at.
 * Between these two calls they are taken as zero. */
unsigned subnormals_flush(void);
void subnormals_restore(const unsigned *mode);

/* Whether a constant comes through. Butterworth filters pass all of it or none. */
bool sections_pass_offset(const Sections *sections);
