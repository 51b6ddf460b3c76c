/* The series side by side at each value of x, with errors as bars. */
#include "plot-export/figure/arrange.h"
#include "plot-export/figure/draw.h"

static bool arrange(Figure *figure, Panel *panel, Error *err) {
    for (size_t s = 0; s < figure->series_names.count; s++) {
        if (series_sort(&panel->series[s], false)) {
            return FAIL(err,
                        "several rows share one bar of '%s'; summarize them, or part them with "
                        "--by or --panel",
                        panel->x->label);
        }
    }
    for (size_t i = 0; i < panel->note_count; i++) {
        panel->notes[i].y = fmax(panel->notes[i].y, 0);
    }
    arrange_include_points(figure, panel, 0);
    scale_include(panel->y, 0);
    panel->y->grounded = true;
    return true;
}

static const char *style(const Pen *pen, size_t series, size_t count) {
    const char *in_text = count > 0 ? "boxes" : "lines";
    return intern_format("with %s linetype %zu linecolor %s",
                         pen->layout->is_text ? in_text : "boxes fillstyle solid 1 noborder",
                         series + 1, draw_colour(pen, series, 1));
}

static void draw(Pen *pen, const Panel *panel, Box box) {
    if (panel->y->range.from < 0) {
        PEN_WRITE(pen, "set arrow from graph 0, first 0 to graph 1, first 0 nohead linewidth 0.6 "
                       "linecolor rgb " INK " front\n");
    }
    draw_series(pen, panel, panel->series, "rgb " INK);
    draw_stars(pen, panel, box);
}

const FigureKind bar_figure = {
    "bar",
    DRAWN_AS_SERIES,
    .has_categories = true,
    .spread = 0.76,
    .marks_ns = true,
    .arrange = arrange,
    .x_margin = USUAL_MARGIN,
    .draw = draw,
    .style = style,
};
