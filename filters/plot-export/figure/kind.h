/* A kind of figure. Each is defined in a file of its own in kinds/, and listed in kinds/kinds.c. */
#pragma once

#include "plot-export/figure/pen.h"

struct FigureKind {
    const char *name;

    /* What it takes. */
    const char *usual_x; /* the column taken without --x, if the table has it; NULL is `time` */
    bool is_map;         /* it has one --y, which may hold labels, and --z; and no series */
    bool takes_fit;
    bool takes_signal;
    /* Optional: fills in what the user has left out, given the table's columns and axes. */
    void (*complete)(FigureSettings *settings, const Table *table);
    /* Optional: adds columns to a copy of the rows, and alters a copy of the settings, which owns
     * none of its lists, to draw those. */
    bool (*prepare)(Table *rows, FigureSettings *settings, Error *err);

    /* How rows become points. */
    bool has_categories; /* along x, even where those are numbers */
    double spread;       /* of one category, over which its series stand side by side */
    bool marks_ns;       /* a row that earns no star says so */
    /* Puts a panel's points in order, and widens its scales to take them in. */
    bool (*arrange)(Figure *figure, Panel *panel, Error *err);

    /* Its layout. A margin is a fraction of the range. */
    double x_margin;
    double y_margin;
    int border; /* gnuplot's bits for the sides: 1 is the bottom, 2 the left, and 15 all */
    bool has_legend;
    Box (*usual_panel)(const Figure *figure); /* optional: its size in points */
    /* Optional: the width of what it draws beside the panels, other than a legend. */
    double (*side_width)(const PageLayout *layout, const Figure *figure);

    /* Its drawing. */
    void (*draw)(Pen *pen, const Panel *panel, Box box);
    void (*draw_side)(Pen *pen); /* optional; with the first panel */
    bool joins_points;
    /* For draw_series and the legend: gnuplot's style for a series of `count` points, of which the
     * legend has 0. */
    const char *(*style)(const Pen *pen, size_t series, size_t count);
};

#define USUAL_MARGIN 0.04
