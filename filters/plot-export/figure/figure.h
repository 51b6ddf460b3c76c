/* A table sorted into panels and series: all that is to be drawn. */
#pragma once

#include "plot-export/figure/scale.h"
#include "plot-export/figure/series.h"
#include "plot-export/figure/settings.h"
#include "table/table.h"

enum { MAX_PANELS = 100, MAX_SERIES = 4096 };

/* Stars, or a scale bar's size. A bracket runs under the stars where the span has a width. Without
 * text, it is a run of a series' points that pass the test. */
typedef struct {
    Interval span;
    double y;
    const char *text;
    size_t series;
} Note;

typedef struct {
    const char *title;
    Scale *x; /* shared with other panels, unless the axes are free */
    Scale *y;
    Series *series; /* as many as the figure has names for; some may be empty */
    size_t note_count;
    size_t note_capacity;
    Note *notes;
} Panel;

typedef struct {
    const FigureSettings *settings;
    const FigureKind *kind;
    size_t panel_count;
    size_t across;
    Panel *panels;
    Scale *axes; /* room for an x and a y for each panel */
    Scale z;
    const char *legend_title;
    Names series_names;
    Names series_units;
    size_t series_in_row; /* how many series in succession take their points from the same rows */
} Figure;

/* The figure is freed by its caller even after a failure. Without rows it has empty axes. */
CHECKED bool figure_build(Figure *figure, const Table *table, const FigureSettings *settings,
                          Error *err);
void figure_free(Figure *figure);

void panel_add_note(Panel *panel, Note note);
