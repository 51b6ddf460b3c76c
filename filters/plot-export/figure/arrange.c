#include "plot-export/figure/arrange.h"

#include "plot-export/figure/kind.h"

#define MARGIN_FOR_NOTES 0.16

static void include_points(const Figure *figure, Panel *panel, const Series *series,
                           double clearance) {
    Interval shown = figure->settings->x_range;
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

void arrange_include_points(const Figure *figure, Panel *panel, double clearance) {
    const FigureSettings *settings = figure->settings;
    for (size_t s = 0; s < figure->series_names.count; s++) {
        include_points(figure, panel, &panel->series[s], clearance);
    }
    for (size_t i = 0; i < settings->x_lines.count; i++) {
        scale_include(panel->x, settings->x_lines.items[i]);
    }
    for (size_t i = 0; i < settings->y_lines.count; i++) {
        scale_include(panel->y, settings->y_lines.items[i]);
    }
}

static void settle_x(const Figure *figure, Scale *axis) {
    double margin = figure->kind->x_margin;
    scale_settle(axis, figure->settings->x_range, margin, margin);
}

static void settle_y(const Figure *figure, Scale *axis) {
    const FigureSettings *settings = figure->settings;
    double margin = figure->kind->y_margin;
    bool grounded = axis->grounded && axis->range.from == 0;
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
    for (size_t p = 0; p < figure->panel_count; p++) {
        if (!figure->kind->arrange(figure, &figure->panels[p], err)) {
            return false;
        }
    }
    settle_axes(figure);
    return true;
}
