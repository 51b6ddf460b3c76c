/* Single trials, a row each, sorted by --y: an ERP image, or a raster of firing rates. */
#include "base/memory.h"
#include "plot-export/figure/label_text.h"
#include "plot-export/kinds/heat.h"
#include "stats/ranks.h"
#include "table/cells.h"

#include <gsl/gsl_statistics_double.h>

/* Of the values, so that one artefact does not wash the rest out. */
#define SHARE_IN_RANGE 0.99

static const char *unsorted[] = {"as they came"};

/* Without --y, x stands in for it until `prepare` adds a column that is the same in every trial. */
static bool is_sorted(const FigureSettings *settings) {
    const char *y = settings->y.items[0];
    return strcmp(y, figure_settings_first_x(settings)) != 0 && y != unsorted[0];
}

static void complete(FigureSettings *settings, const Table *table) {
    if (settings->y.count == 0) {
        names_add(&settings->y, figure_settings_first_x(settings));
    }
    settings->z = settings->z ? settings->z : figure_settings_usual_measure(table, &(bool){false});
    if (settings->y_labels.count == 0) {
        size_t column = 0;
        const char *y = settings->y.items[0];
        const char *unit = table_means(table, y, &column) ? table->columns[column].unit : "";
        names_add(&settings->y_labels,
                  is_sorted(settings) ? intern_format("trials, by %s", label_with_unit(y, unit))
                                      : "trial");
    }
    settings->free_axes = true;
    figure_settings_take_spare_axes(settings, table, &settings->panel);
}

static bool prepare(Table *rows, FigureSettings *settings, Error *err) {
    if (!is_sorted(settings)) {
        size_t added = table_add_column(rows, unsorted[0], "");
        cells_fill(rows->columns[added].cells, rows->row_count, 1);
        settings->y = (Names){.count = 1, .items = unsorted};
    }
    size_t column = 0;
    const double *z =
        table_find(rows, settings->z, &column, err) ? table_numbers(rows, column, err) : NULL;
    OWNED double *values = NEW(double, rows->row_count);
    size_t count = 0;
    for (size_t row = 0; z && row < rows->row_count; row++) {
        values[count] = z[row];
        count += isfinite(z[row]) != 0;
    }
    if (count > 0 && isnan(settings->z_range.from) && !figure_settings_log(settings, "z")) {
        size_t left_out = (size_t)((double)count * (1 - SHARE_IN_RANGE) / 2);
        Interval range = {gsl_stats_select(values, 1, count, left_out),
                          gsl_stats_select(values, 1, count, count - 1 - left_out)};
        double reach = fmax(-range.from, range.to);
        range = range.from < 0 && range.to > 0 ? (Interval){-reach, reach} : range;
        settings->z_range = range.from < range.to ? range : settings->z_range;
    }
    return z != NULL;
}

/* Until now a point's y is the value to sort by. A trial ends where that changes, or x goes back.
 */
static bool starts_trial(const Point *points, size_t index) {
    return index == 0 || points[index].y != points[index - 1].y ||
           points[index].x <= points[index - 1].x;
}

static bool arrange(Figure *figure, Panel *panel, Error *err) {
    Series *series = &panel->series[0];
    Scale *y = panel->y;
    OWNED double *keys = NEW(double, series->count);
    OWNED size_t *trial_of = NEW(size_t, series->count);
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++) {
        count += starts_trial(series->points, i);
        trial_of[i] = count - 1;
        keys[count - 1] = series->points[i].y;
    }
    OWNED size_t *order = ranks_order(keys, count);
    OWNED double *places = NEW(double, count);
    for (size_t rank = 0; rank < count; rank++) {
        double key = keys[order[rank]];
        places[order[rank]] = (double)rank + 1;
        if (is_sorted(figure->settings)) {
            names_add(&y->names, y->categorical ? y->categories.entries[(size_t)key].key
                                                : label_number(key, 3));
        }
    }
    for (size_t i = 0; i < series->count; i++) {
        series->points[i].y = places[trial_of[i]];
    }
    y->categorical = y->fractional = y->log = false;
    panel->note_count = 0;
    return heat_arrange(figure, panel, err);
}

const FigureKind trials_figure = {
    "trials",           DRAWN_AS_MAP,       .usual_x = "lag", .complete = complete,
    .prepare = prepare, .arrange = arrange,
};
