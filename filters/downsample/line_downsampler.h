/* The filters of antialias.h, one channel after another: for signals with too few channels to fill
 * a vector. */
#pragma once

#include "downsample/antialias.h"

typedef struct LineDownsampler LineDownsampler;

/* At most `chunk` rows come at once. */
LineDownsampler *line_downsampler_new(const Antialias *filter, size_t channel_count, size_t chunk);
void line_downsampler_restart(LineDownsampler *lines);
/* Accepts NULL. */
void line_downsampler_free(LineDownsampler *lines);

/* Adds the outputs that these rows complete to the batch, and says how many. */
size_t line_downsampler_run(LineDownsampler *lines, const Loader *loader, Rows rows, Batch *batch);
