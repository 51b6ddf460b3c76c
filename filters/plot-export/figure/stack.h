/* Traces, one above another. */
#pragma once

#include "plot-export/figure/figure.h"

/* Centres each series on its own row of the y axis. Those with one unit share a scale, at which
 * the median trace fills its row, and which a note beside the first of them shows as a bar. */
void stack_traces(const Figure *figure, Panel *panel);
