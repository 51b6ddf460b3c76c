/* The last step in building a figure: orders and stacks its points, and settles its axes. */
#pragma once

#include "plot-export/figure/figure.h"

/* Refuses bars or cells that would hide one another. */
CHECKED bool figure_arrange(Figure *figure, Error *err);
