/* Runs second-order sections along one channel, by the rules of cascade.h. With fewer channels than
 * a vector has lanes, that is several times quicker. */
#pragma once

#include "dsp/butterworth.h"

typedef struct LineCascade LineCascade;

LineCascade *line_cascade_new(const Sections *sections);
void line_cascade_restart(LineCascade *cascade);
/* Accepts NULL. */
void line_cascade_free(LineCascade *cascade);

/* Filters the values in place. */
void line_cascade_run(LineCascade *cascade, double *values, size_t count);
