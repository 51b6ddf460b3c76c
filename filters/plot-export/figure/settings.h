/* What the user asked of a figure. Intervals are NAN where not given. */
#pragma once

#include "cli/options.h"

typedef enum { PLOT_LINE, PLOT_SCATTER, PLOT_BAR, PLOT_HEAT, PLOT_SPECTRUM, PLOT_TRACE } PlotKind;

typedef struct {
    PlotKind kind;
    bool kind_given;

    Names x;
    Names y;
    const char *z;
    Names error; /* these three have a column, or "-", for each of `y` */
    Names low;
    Names high;
    const char *stars;
    bool fit;

    Names by;
    Names panel;
    Names order;
    bool separate;
    int64_t across; /* 0 leaves it to the figure */
    bool free_axes;

    const char *title;
    const char *caption;
    Names labels;
    Names x_labels;
    Names y_labels;
    const char *z_label;

    double last; /* how much of x is shown, back from its latest value */
    Interval x_range;
    Interval y_range;
    Interval z_range;
    Names log;
    Numbers x_lines;
    Numbers y_lines;
    bool diagonal;
    Numbers size; /* width and height in mm */
} FigureSettings;

/* Whether any option was given that has no meaning for a table. */
bool settings_ask_for_figure(const FigureSettings *settings);
/* Checks the options against each other. */
CHECKED bool settings_check(const FigureSettings *settings, Error *err);
/* The name of the first --x column, or of the one that is taken if the table has it. */
const char *settings_first_x(const FigureSettings *settings);
/* `axis` is "x", "y" or "z". */
bool settings_log(const FigureSettings *settings, const char *axis);
