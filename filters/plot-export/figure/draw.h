/* Draws what a panel holds: writes its data and labels, and the clauses of its plot command. */
#pragma once

#include "plot-export/figure/pen.h"

/* Lines, points or bars, with their errors, fits and notes. */
void draw_series(Pen *pen, const Panel *panel, Box box);
void draw_legend(Pen *pen);

void draw_heat(Pen *pen, const Panel *panel, Box box);
void draw_colour_bar(Pen *pen);
