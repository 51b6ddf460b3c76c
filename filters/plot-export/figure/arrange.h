/* The last step in building a figure: its kind orders the points, and its scales are settled. */
#pragma once

#include "plot-export/figure/figure.h"

CHECKED bool figure_arrange(Figure *figure, Error *err);
/* Widens a panel's scales to take in its reference lines, and its points with their errors and
 * with some room above and below. */
void arrange_include_points(const Figure *figure, Panel *panel, double clearance);
