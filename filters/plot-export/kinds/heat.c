/* A cell for each x and y, coloured by z. */
#include "plot-export/kinds/heat.h"

#include "base/memory.h"
#include "plot-export/figure/grid.h"
#include "table/axes.h"

void heat_complete_panels(FigureSettings *settings, const Table *table) {
    bool is_result = false;
    const char *measure = figure_settings_usual_measure(table, &is_result);
    settings->z = settings->z ? settings->z : measure;
    if (settings->panel.count == 0 && (is_result || figure_settings_axis_named(table, "pair")) &&
        !table_has(table, "time", NULL)) {
        figure_settings_take_spare_groups(settings, table, &settings->panel);
    }
    figure_settings_take_spare_axes(settings, table, &settings->panel);
}

/* Without --x and --y, time goes across, and an axis of numbers goes up before one of names. */
static void complete(FigureSettings *settings, const Table *table) {
    if (settings->x.count == 0 && figure_settings_axis_named(table, "lag")) {
        names_add(&settings->x, "lag");
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t c = 0; c < table->column_count; c++) {
            const Column *column = &table->columns[c];
            bool has_x =
                settings->x.count > 0 || table_has(table, figure_settings_first_x(settings), NULL);
            Names *role = has_x ? &settings->y : &settings->x;
            if (role->count == 0 && figure_settings_axis_is_spare(settings, table, c) &&
                (pass > 0 || axis_ascends(&table->axes[column_axis(column)]))) {
                names_add(role, column->name);
            }
        }
    }
    heat_complete_panels(settings, table);
}

static void include_cells(Figure *figure, Panel *panel) {
    const Series *series = &panel->series[0];
    OWNED_BY(grid_free) Grid columns = grid_of(series, panel->x, false);
    OWNED_BY(grid_free) Grid rows = grid_of(series, panel->y, true);
    for (size_t i = 0; i < series->count; i++) {
        scale_include(&figure->z, series->points[i].z);
    }
    if (series->count > 0) {
        scale_include(panel->x, columns.edges[0]);
        scale_include(panel->x, columns.edges[columns.count]);
        scale_include(panel->y, rows.edges[0]);
        scale_include(panel->y, rows.edges[rows.count]);
    }
}

bool heat_arrange(Figure *figure, Panel *panel, Error *err) {
    if (series_sort(&panel->series[0], true)) {
        return FAIL(
            err, "several rows share one cell of '%s'; summarize them, or part them with --panel",
            panel->x->label);
    }
    include_cells(figure, panel);
    return true;
}

const FigureKind heat_figure = {"heat", DRAWN_AS_MAP, .complete = complete,
                                .arrange = heat_arrange};
