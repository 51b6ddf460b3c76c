/* The last step in building a figure: orders, stacks and thins its points, and settles its axes. */
#pragma once

#include "plot/figure.h"

/* Refuses bars or cells that would hide one another. */
CHECKED bool figure_arrange(Figure *figure, Error *err);
