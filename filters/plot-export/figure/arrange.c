#include "plot-export/figure/arrange.h"

#include "base/memory.h"
#include "plot-export/figure/grid.h"
#include "plot-export/figure/stack.h"

#define MARGIN 0.04
#define MARGIN_FOR_NOTES 0.16

static bool order_series(const Figure *figure, const Panel *panel, Series *series, Error *err) {
    bool heat = figure->kind == PLOT_HEAT;
    if (figure_has_lines(figure)) {
        series_order(series);
    } else if (figure->kind != PLOT_SCATTER && series_sort(series, heat)) {
        return FAIL(err, "several rows share one %s of '%s'; summarize them, or part them with %s",
                    heat ? "cell" : "bar", panel->x->label, heat ? "--panel" : "--by or --panel");
    }
    return true;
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

static void include_points(const Figure *figure, Panel *panel, const Series *series) {
    Interval shown = figure->settings->x_range;
    double clearance = figure->kind == PLOT_TRACE ? 0.1 : 0;
    for (size_t i = 0; i < series->count; i++) {
        const Point *point = &series->points[i];
        if (!(point->x < shown.from || point->x > shown.to)) {
            scale_include(panel->x, point->x);
            scale_include(panel->y, point->y - clearance);
            scale_include(panel->y, point->y + clearance);
            scale_include(panel->y, point->low);
            scale_include(panel->y, point->high);
        }
    }
}

static void include_all(Figure *figure, Panel *panel) {
    const FigureSettings *settings = figure->settings;
    if (figure->kind == PLOT_HEAT) {
        include_cells(figure, panel);
        return;
    }
    for (size_t s = 0; s < figure->series_names.count; s++) {
        include_points(figure, panel, &panel->series[s]);
    }
    for (size_t i = 0; i < settings->x_lines.count; i++) {
        scale_include(panel->x, settings->x_lines.items[i]);
    }
    for (size_t i = 0; i < settings->y_lines.count; i++) {
        scale_include(panel->y, settings->y_lines.items[i]);
    }
    if (figure->kind == PLOT_BAR) {
        scale_include(panel->y, 0);
    }
}

static void settle_x(const Figure *figure, Scale *axis) {
    bool flush =
        figure->kind == PLOT_HEAT || figure->kind == PLOT_SPECTRUM || figure->kind == PLOT_TRACE;
    double margin = flush ? 0 : MARGIN;
    scale_settle(axis, figure->settings->x_range, margin, margin);
}

static void settle_y(const Figure *figure, Scale *axis) {
    const FigureSettings *settings = figure->settings;
    double margin = figure->kind == PLOT_HEAT ? 0 : MARGIN;
    bool grounded = figure->kind == PLOT_BAR && axis->range.from == 0;
    bool noted = margin > 0 && (settings->stars || settings->fit);
    scale_settle(axis, settings->y_range, grounded ? 0 : margin, noted ? MARGIN_FOR_NOTES : margin);
    if (axis->categorical) {
        /* Names read from the top down. */
        axis->range = (Interval){axis->range.to, axis->range.from};
    }
}

/* Values of both signs get a range that is centred on zero, where the colours turn. */
static void settle_z(Figure *figure) {
    Interval range = figure->z.range;
    if (range.from < 0 && range.to > 0) {
        scale_include(&figure->z, -range.from);
        scale_include(&figure->z, -range.to);
    }
    scale_settle(&figure->z, figure->settings->z_range, 0, 0);
}

static void settle_axes(Figure *figure) {
    for (size_t p = 0; p < figure->panel_count; p++) {
        if (figure->axes[p].label) {
            settle_x(figure, &figure->axes[p]);
        }
        if (figure->axes[figure->panel_count + p].label) {
            settle_y(figure, &figure->axes[figure->panel_count + p]);
        }
    }
    settle_z(figure);
}

bool figure_arrange(Figure *figure, Error *err) {
    size_t series_count = figure->series_names.count;
    for (Panel *panel = figure->panels; panel < figure->panels + figure->panel_count; panel++) {
        for (size_t s = 0; s < series_count; s++) {
            if (!order_series(figure, panel, &panel->series[s], err)) {
                return false;
            }
        }
        if (figure->kind == PLOT_TRACE) {
            stack_traces(figure, panel);
        }
        include_all(figure, panel);
    }
    settle_axes(figure);
    return true;
}
