/* What the kinds that draw lines share. */
#pragma once

#include "plot-export/figure/draw.h"

#define DRAWN_AS_LINES                                                                             \
    DRAWN_AS_SERIES, .arrange = line_arrange, .draw = line_draw, .joins_points = true

/* Unless the user has named errors, gives each mean its SEM, or else each effect its interval. */
void line_complete_bands(FigureSettings *settings, const Table *table);
/* NULL unless the name is that of a mean, and the table has its SEM. */
const char *line_sem_of(const char *name, const Table *table);
bool line_arrange(Figure *figure, Panel *panel, Error *err);
void line_draw(Pen *pen, const Panel *panel, Box box);
/* Without markers. */
const char *line_style(const Pen *pen, size_t series, size_t count);
