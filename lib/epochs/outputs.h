/* The neural channels of a signal, and the outputs that are made of them. */
#pragma once

#include "base/text.h"
#include "dsp/spectral_estimator.h"
#include "stream/signal.h"
#include "table/cell.h"

/* Starts as {0}. */
typedef struct {
    size_t track_count; /* the channels that any output uses */
    size_t *channels;   /* their places in a row of the signal */
    double *gains;
    size_t count;
    Pool *pools;
    Cell *labels;
    const char *unit; /* NULL where outputs differ in it */
} Outputs;

/* Adds an output of channels that share a unit. */
CHECKED bool outputs_add(Outputs *outputs, const Signal *signal, const char *label,
                         const size_t *channels, size_t count, Error *err);
/* Adds an output for each NAME=CHANNELS of --group. */
CHECKED bool outputs_add_groups(Outputs *outputs, const Signal *signal, const Names *groups,
                                Error *err);
/* Adds one for each neural channel, or one for them all. */
CHECKED bool outputs_add_neural(Outputs *outputs, const Signal *signal, bool apart, Error *err);
void outputs_free(Outputs *outputs);
