/* What the user asked of a figure. Intervals are NAN where not given. */
#pragma once

#include "cli/options.h"
#include "table/table.h"

typedef struct FigureKind FigureKind;

typedef struct {
    const char *kind_name; /* NULL unless given */
    const FigureKind *kind;

    Names x;
    Names y;
    const char *z;
    Names error; /* these three have a column, or "-", for each of `y` */
    Names low;
    Names high;
    const char *stars;
    const char *clusters; /* the column that tells touching outlines apart; may be NULL */
    bool fit;

    Names by;
    Names panel;
    Names order;
    int64_t across; /* 0 leaves it to the figure */
    bool separate;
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
    bool log_is_usual; /* for the kind, and was not asked for */
    Numbers x_lines;
    Numbers y_lines;
    bool diagonal;
    Numbers size; /* width and height in mm */
} FigureSettings;

/* Whether any option was given that has no meaning for a table. */
bool figure_settings_ask_for_figure(const FigureSettings *settings);
/* Fills in `settings` for a table with these columns and axes, from the user's and from what is
 * usual for the kind, and checks them. Free them even after a failure. */
CHECKED bool figure_settings_complete(FigureSettings *settings, const FigureSettings *given,
                                      const FigureKind *kind, const Table *table, Error *err);
void figure_settings_free(FigureSettings *settings);

/* Whether the column has a part in the figure. */
bool figure_settings_use(const FigureSettings *settings, const Table *table, size_t column);
bool figure_settings_axis_named(const Table *table, const char *name);
/* Whether the column is an axis of several values that has no part yet. */
bool figure_settings_axis_is_spare(const FigureSettings *settings, const Table *table,
                                   size_t column);
/* What a table with axes is most likely drawn for: an effect, a mean, or its first measure. NULL if
 * it has none. `is_result` is set if its rows are groups, rather than trials. */
const char *figure_settings_usual_measure(const Table *table, bool *is_result);
/* Adds to `role` the columns with one value a row that have no part yet. */
void figure_settings_take_spare_groups(FigureSettings *settings, const Table *table, Names *role);
/* Adds every such axis to `role`, which is one of the settings' lists. */
void figure_settings_take_spare_axes(FigureSettings *settings, const Table *table, Names *role);

/* The name of the first --x column, or of the one that is taken if the table has it. */
const char *figure_settings_first_x(const FigureSettings *settings);
/* `axis` is "x", "y" or "z". */
bool figure_settings_log(const FigureSettings *settings, const char *axis);
