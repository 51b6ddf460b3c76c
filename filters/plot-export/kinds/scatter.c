/* Points, with errors as bars, and perhaps a least-squares line. */
#include "base/memory.h"
#include "plot-export/figure/arrange.h"
#include "plot-export/figure/draw.h"

enum { MOST_WHOLE_CLOUD = 20000, FIT_SEGMENTS = 32, MOST_FIT_NOTES = 4 };

static bool arrange(Figure *figure, Panel *panel, Error *err) {
    (void)err;
    arrange_include_points(figure, panel, 0);
    return true;
}

/* Many points call for a lighter touch. */
static const char *style(const Pen *pen, size_t series, size_t count) {
    double size = count > 2000 ? 0.45 : count > 100 ? 0.7 : 1;
    double opacity = count > 2000 ? 0.25 : count > 100 ? 0.45 : 0.9;
    return intern_format("with points %s linecolor %s", draw_marker(pen, series, size),
                         draw_colour(pen, series, opacity));
}

static void draw_fit(Pen *pen, const Panel *panel, size_t series, Box box) {
    TrendLine fit = series_fit(&panel->series[series]);
    if (!isfinite(fit.slope)) {
        return;
    }
    const char *name = pen_begin_data(pen, "x fitted");
    Scale span = {.log = panel->x->log, .range = fit.span};
    for (int i = 0; i <= FIT_SEGMENTS; i++) {
        double x = scale_place_at(&span, (double)i / FIT_SEGMENTS);
        pen_data_row(pen, (double[]){x, fit.intercept + fit.slope * x}, 2);
    }
    pen_end_data(pen);
    size_t count = pen->figure->series_names.count;
    const char *colour = count == 1 ? "rgb " INK : draw_colour(pen, series, 1);
    PEN_CLAUSE(pen, "%s with lines linewidth 1.2 linecolor %s notitle", name, colour);
    if (count <= MOST_FIT_NOTES && isfinite(fit.r2)) {
        double down = ((double)series + 0.6) * pen->layout->line;
        pen_text(pen, intern_format("R² = %.2f", fit.r2), box.left + 1.5 * pen->layout->letter,
                 box.bottom + box.height - down, intern_format("left textcolor %s", colour));
    }
}

static void draw(Pen *pen, const Panel *panel, Box box) {
    size_t count = pen->figure->series_names.count;
    OWNED Series *shown = NEW(Series, count);
    for (size_t s = 0; s < count; s++) {
        const Series *series = &panel->series[s];
        bool thins = series->count > MOST_WHOLE_CLOUD && !series_has_errors(series);
        shown[s] = thins ? series_uncovered(series, panel->x, panel->y, (size_t)box.width,
                                            (size_t)box.height)
                         : *series;
    }
    draw_series(pen, panel, shown, NULL);
    for (size_t s = 0; s < count; s++) {
        if (shown[s].points != panel->series[s].points) {
            free(shown[s].points);
        }
        if (pen->figure->settings->fit) {
            draw_fit(pen, panel, s, box);
        }
    }
    draw_stars(pen, panel, box);
}

const FigureKind scatter_figure = {
    "scatter",    DRAWN_AS_SERIES, .takes_fit = true, .arrange = arrange, .x_margin = USUAL_MARGIN,
    .draw = draw, .style = style,
};
