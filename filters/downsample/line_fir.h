/* One stage of downsampling for one channel, with vectors that run along time.
 *
 * Output m is the sum over k of taps[k] * input[floor(m * step) + k], where the input starts with
 * `lead` zeros. Between the sets of taps it interpolates as antialias.h says. */
#pragma once

#include "downsample/antialias.h"

typedef struct LineFir LineFir;

/* There are at least eight taps. At most `chunk` inputs come at once. */
LineFir *line_fir_new(const Antialias *shape, size_t lead, size_t chunk);
void line_fir_restart(LineFir *fir);
/* Accepts NULL. */
void line_fir_free(LineFir *fir);

/* Where to write `count` more inputs. */
float *line_fir_extend(LineFir *fir, size_t count);
/* How many outputs the inputs so far complete. */
size_t line_fir_ready(const LineFir *fir);
/* Writes them all. */
void line_fir_run(LineFir *fir, float *outputs);
