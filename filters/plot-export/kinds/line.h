/* What the kinds that draw lines share. */
#pragma once

#include "plot-export/figure/draw.h"

#define DRAWN_AS_LINES                                                                             \
    .arrange = line_arrange, .y_margin = USUAL_MARGIN, .border = 3, .has_legend = true,            \
    .draw = line_draw, .joins_points = true

bool line_arrange(Figure *figure, Panel *panel, Error *err);
void line_draw(Pen *pen, const Panel *panel, Box box);
/* Without markers. */
const char *line_style(const Pen *pen, size_t series, size_t count);
