/* Draws what a panel holds: writes its data and labels, and the clauses of its plot command. */
#pragma once

#include "plot-export/figure/kind.h"

enum { COLOUR_COUNT = 8 };

/* For the kinds that draw series on plain axes, with a legend. */
#define DRAWN_AS_SERIES .y_margin = USUAL_MARGIN, .border = 3, .has_legend = true

/* Each as gnuplot's words for it. */
const char *draw_colour(const Pen *pen, size_t series, double opacity);
const char *draw_marker(const Pen *pen, size_t series, double size);

/* Lines, points or bars in the kind's style, with their errors. `shown` is the panel's series, or
 * what can be seen of them. Error bars have their series' colour if `error_colour` is NULL. */
void draw_series(Pen *pen, const Panel *panel, const Series *shown, const char *error_colour);
void draw_stars(Pen *pen, const Panel *panel, Box box);
void draw_legend(Pen *pen);

/* Cells, with their values if there is room, and otherwise an outline round those that pass. */
void draw_map(Pen *pen, const Panel *panel, Box box);
void draw_colour_bar(Pen *pen);
double draw_colour_bar_width(const PageLayout *layout, const Figure *figure);
