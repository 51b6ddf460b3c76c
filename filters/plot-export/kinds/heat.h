/* What the kinds that draw maps share. */
#pragma once

#include "plot-export/figure/draw.h"

#define DRAWN_AS_MAP                                                                               \
    .is_map = true, .border = 15, .side_width = draw_colour_bar_width, .draw = draw_map,           \
    .draw_side = draw_colour_bar

/* Takes the usual measure for a missing --z, and gives a panel to each spare axis and group. */
void heat_complete_panels(FigureSettings *settings, const Table *table);
/* Refuses cells that would hide one another. */
bool heat_arrange(Figure *figure, Panel *panel, Error *err);
