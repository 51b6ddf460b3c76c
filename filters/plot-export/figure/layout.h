/* Where the parts of a figure go: in points on a page, or in characters on a terminal. Both count
 * from the bottom left. */
#pragma once

#include "plot-export/figure/figure.h"

#define POINTS_PER_MM (72 / 25.4)
enum { FONT_POINTS = 8, MAX_LEGEND_ENTRIES = 16, MAX_LEGEND_LETTERS = 40 };

typedef struct {
    double left;
    double bottom;
    double width;
    double height;
} Box;

typedef struct {
    bool is_text;
    double letter; /* the mean width of one */
    double line;   /* from one line of text to the next */
    double width;
    double height;
    double title_left;
    bool slanted; /* the x axis' names are too long to lie flat */
    bool has_legend;
    Box side; /* for the legend or the colour bar */
    bool side_in_gap;
    Box panels[MAX_PANELS];
} PageLayout;

/* Both also choose the ticks of the figure's axes. */
PageLayout layout_page(Figure *figure);
PageLayout layout_terminal(Figure *figure, int columns, int rows);

/* An axis is labelled where no neighbour to its left, or below it, says the same. */
bool layout_labels_y(const Figure *figure, size_t panel);
bool layout_labels_x(const Figure *figure, size_t panel);
/* A title that the panel above has too is left out. */
bool layout_titles(const Figure *figure, size_t panel);
/* `text` may be NULL. */
double layout_text_width(const PageLayout *layout, const char *text);
/* The width of the axis' longest tick label. */
double layout_tick_width(const PageLayout *layout, const Scale *axis);
/* How far the names of the ticks reach below an x axis. */
double layout_names_depth(const PageLayout *layout, const Scale *axis);
/* From a panel's y axis to its label; the same down a column, so that the labels line up. */
double layout_y_label_distance(const PageLayout *layout, const Figure *figure, size_t panel);
