#include "base/memory.h"
#include "plot-export/figure/draw.h"
#include "plot-export/figure/gnuplot.h"
#include "plot-export/figure/label_text.h"

enum { PIECE_POINTS = 64 };
enum { MOST_MARKED_POINTS = 24, MOST_WHOLE_CLOUD = 20000, FIT_SEGMENTS = 32, MOST_FIT_NOTES = 4 };

/* Okabe and Ito's colours, which people with any common colour blindness can tell apart. */
static const unsigned colours[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                   0xe69f00, 0x56b4e9, 0x000000, 0x999999};
/* gnuplot's filled disc, square, triangle and diamond. */
static const int markers[] = {7, 5, 9, 13};

static const char *colour_of(const Pen *pen, size_t series, double opacity) {
    bool alike = pen->figure->kind == PLOT_TRACE;
    unsigned colour = colours[alike ? series % 2 * 6 : series % COUNT_OF(colours)];
    unsigned clearness = pen->layout->is_text ? 0 : (unsigned)lround(255 * (1 - opacity));
    return intern_format("rgb '#%02x%06x'", clearness, colour);
}

static const char *marker_of(const Pen *pen, size_t series, double size) {
    if (pen->layout->is_text) {
        return intern_format("pointtype '%c'", "*o+x#%@="[series % 8]);
    }
    size_t shape = (series + series / COUNT_OF(colours)) % COUNT_OF(markers);
    return intern_format("pointtype %d pointsize %.3g", markers[shape], size * pen->dot);
}

static bool has_markers(const Pen *pen) {
    const Figure *figure = pen->figure;
    for (size_t p = 0; p < figure->panel_count; p++) {
        for (size_t s = 0; s < figure->series_names.count; s++) {
            if (figure->panels[p].series[s].count > MOST_MARKED_POINTS) {
                return false;
            }
        }
    }
    return figure->kind == PLOT_LINE && !pen->layout->is_text;
}

/* `count` is the number of points, since many call for a lighter touch; 0 is for the legend. */
static const char *style_of(const Pen *pen, size_t series, size_t count, bool marked) {
    const Figure *figure = pen->figure;
    if (figure->kind == PLOT_BAR) {
        return intern_format("with %s linetype %zu linecolor %s",
                             !pen->layout->is_text ? "boxes fillstyle solid 1 noborder"
                             : count > 0           ? "boxes"
                                                   : "lines",
                             series + 1, colour_of(pen, series, 1));
    }
    if (figure->kind == PLOT_SCATTER) {
        double size = count > 2000 ? 0.45 : count > 100 ? 0.7 : 1;
        double opacity = count > 2000 ? 0.25 : count > 100 ? 0.45 : 0.9;
        return intern_format("with points %s linecolor %s", marker_of(pen, series, size),
                             colour_of(pen, series, opacity));
    }
    bool crowded = figure->series_names.count > MAX_LEGEND_ENTRIES;
    bool fine = crowded || figure->kind == PLOT_TRACE || count > 1500;
    bool dashed = pen->layout->has_legend && series >= COUNT_OF(colours);
    return intern_format("with %s linetype %zu dashtype %s linewidth %g linecolor %s",
                         marked ? intern_format("linespoints %s", marker_of(pen, series, 0.9))
                                : "lines",
                         figure->kind == PLOT_TRACE ? 1 : series + 1, dashed ? "2" : "solid",
                         fine          ? 0.45
                         : count > 150 ? 0.8
                                       : 1.2,
                         colour_of(pen, series, 1));
}

/* Cairo's time to paint a stroke grows with the square of its length, so a long line goes in
 * pieces. They overlap by a segment, since gnuplot would join two that meet. */
static void start_piece(Pen *pen, const Point overlap[2]) {
    pen_data_row(pen, NULL, 0);
    for (size_t i = 0; i < 2; i++) {
        pen_data_row(pen, (double[]){overlap[i].x, overlap[i].y}, 2);
    }
}

/* An empty row lifts the pen. A point alone between two is repeated, so that it shows as a dot. */
static const char *write_points(Pen *pen, const Series *series, bool errors) {
    const char *name = pen_begin_data(pen, errors ? "x y low high" : "x y");
    bool is_line = figure_has_lines(pen->figure);
    bool in_pieces = is_line && pen->is_raster && !errors && !pen->layout->has_legend;
    size_t run = 0;
    for (size_t i = 0; i < series->count; i++) {
        Point point = series->points[i];
        bool ends_run = i + 1 == series->count || isnan(series->points[i + 1].y);
        run = isnan(point.y) ? 0 : run + 1;
        size_t repeats = run == 0 ? 0 : is_line && run == 1 && ends_run ? 2 : 1;
        for (size_t r = 0; r < repeats; r++) {
            pen_data_row(pen, (double[]){point.x, point.y, point.low, point.high}, errors ? 4 : 2);
        }
        if (is_line && run > 0 && ends_run) {
            pen_data_row(pen, NULL, 0);
        } else if (in_pieces && run > 0 && run % PIECE_POINTS == 0) {
            start_piece(pen, &series->points[i - 1]);
        }
    }
    pen_end_data(pen);
    return name;
}

static bool has_points(const Series *series) {
    for (size_t i = 0; i < series->count; i++) {
        if (!isnan(series->points[i].y)) {
            return true;
        }
    }
    return false;
}

/* NULL where there is nothing to draw. */
static const char *write_series(Pen *pen, const Panel *panel, const Series *series, Box box) {
    bool errors = series_has_errors(series);
    Series uncovered = {0};
    if (pen->figure->kind == PLOT_SCATTER && series->count > MOST_WHOLE_CLOUD && !errors) {
        uncovered =
            series_uncovered(series, panel->x, panel->y, (size_t)box.width, (size_t)box.height);
        series = &uncovered;
    }
    const char *name = has_points(series) ? write_points(pen, series, errors) : NULL;
    free(uncovered.points);
    return name;
}

static bool has_band(const Pen *pen, const Panel *panel, const Series *series) {
    return pen->figure->kind != PLOT_SCATTER && !panel->x->categorical && series->count > 1;
}

/* On a logarithmic axis, an error that reaches below zero runs to the foot of the panel. */
static const char *low_column(const Panel *panel) {
    return panel->y->log ? intern_format("($3 <= 0 ? %g : $3)", panel->y->range.from) : "3";
}

static void draw_fit(Pen *pen, const Panel *panel, size_t series, Box box) {
    Fit fit = series_fit(&panel->series[series]);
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
    const char *colour = count == 1 ? "rgb " INK : colour_of(pen, series, 1);
    PEN_CLAUSE(pen, "%s with lines linewidth 1.2 linecolor %s notitle", name, colour);
    if (count <= MOST_FIT_NOTES && isfinite(fit.r2)) {
        double down = ((double)series + 0.6) * pen->layout->line;
        pen_text(pen, intern_format("R² = %.2f", fit.r2), box.left + 1.5 * pen->layout->letter,
                 box.bottom + box.height - down, intern_format("left textcolor %s", colour));
    }
}

static void draw_stars(Pen *pen, const Panel *panel, const Note *note, Box box) {
    double line = pen->layout->line;
    double left = box.left + box.width * scale_fraction(panel->x, note->span.from);
    double right = box.left + box.width * scale_fraction(panel->x, note->span.to);
    double y = box.bottom + box.height * fmax(fmin(scale_fraction(panel->y, note->y), 1), 0);
    if (left < box.left || right > box.left + box.width) {
        return;
    }
    if (right > left && !pen->layout->is_text) {
        y += 0.55 * line;
        double corners[][2] = {{left, y - 2}, {left, y}, {right, y}, {right, y - 2}};
        for (size_t i = 1; i < COUNT_OF(corners); i++) {
            PEN_WRITE(pen, "set arrow from %s to %s nohead linewidth 0.6 linecolor " INK " front\n",
                      pen_place(pen, corners[i - 1][0], corners[i - 1][1]),
                      pen_place(pen, corners[i][0], corners[i][1]));
        }
    }
    /* A star is a raised sign, and so needs less lift than a word. */
    double lift = pen->layout->is_text ? 1 : *note->text == '*' ? 0.3 : 0.6;
    pen_text(pen, note->text, (left + right) / 2, y + lift * line, "center");
}

static void draw_scale_bar(Pen *pen, const Panel *panel, const Note *note, Box box) {
    double x = box.left + box.width + 1.5 * pen->layout->letter;
    double from = box.bottom + box.height * scale_fraction(panel->y, note->span.from);
    double to = box.bottom + box.height * scale_fraction(panel->y, note->span.to);
    PEN_WRITE(pen, "set arrow from %s to %s nohead linewidth 1.2 linecolor " INK "\n",
              pen_place(pen, x, from), pen_place(pen, x, to));
    pen_text(pen, note->text, x + pen->layout->letter, (from + to) / 2, "left");
}

static void draw_marks(Pen *pen, const Panel *panel, size_t s, const char *data, bool marked) {
    const Figure *figure = pen->figure;
    const Series *series = &panel->series[s];
    bool bars = figure->kind == PLOT_BAR;
    double width = 0.92 * BARS_WIDTH / (double)figure->series_names.count;
    PEN_CLAUSE(pen, "%s using 1:2%s %s notitle %s", data, bars ? intern_format(":(%g)", width) : "",
               style_of(pen, s, series->count, marked),
               gnuplot_quote(figure->series_names.items[s]));
    if (series_has_errors(series) && !has_band(pen, panel, series)) {
        PEN_CLAUSE(pen, "%s using 1:2:%s:4 with yerrorbars %s linewidth 0.7 linecolor %s notitle",
                   data, low_column(panel),
                   pen->layout->is_text ? "linetype -1 pointtype '+'" : "pointtype -1",
                   bars ? "rgb " INK : colour_of(pen, s, 1));
    }
}

void draw_series(Pen *pen, const Panel *panel, Box box) {
    const Figure *figure = pen->figure;
    size_t count = figure->series_names.count;
    OWNED const char **data = NEW(const char *, count);
    for (size_t s = 0; s < count; s++) {
        const Series *series = &panel->series[s];
        data[s] = write_series(pen, panel, series, box);
        if (series_has_errors(series) && has_band(pen, panel, series) && !pen->layout->is_text) {
            PEN_CLAUSE(pen,
                       "%s using 1:%s:4 with filledcurves fillstyle transparent solid 0.2 "
                       "noborder fillcolor %s notitle",
                       data[s], low_column(panel), colour_of(pen, s, 1));
        }
    }
    bool marked = has_markers(pen);
    for (size_t s = 0; s < count; s++) {
        if (data[s]) {
            draw_marks(pen, panel, s, data[s], marked);
        }
    }
    for (size_t s = 0; figure->settings->fit && s < count; s++) {
        draw_fit(pen, panel, s, box);
    }
    for (size_t i = 0; i < panel->note_count; i++) {
        (figure->kind == PLOT_TRACE ? draw_scale_bar : draw_stars)(pen, panel, &panel->notes[i],
                                                                   box);
    }
}

void draw_legend(Pen *pen) {
    const Figure *figure = pen->figure;
    const PageLayout *layout = pen->layout;
    double top = layout->side.bottom + layout->side.height;
    if (figure->legend_title) {
        pen_text(pen, figure->legend_title, layout->side.left, top - layout->line / 2, "left");
        top -= layout->line;
    }
    PEN_WRITE(pen, "set key at %s left top Left reverse samplen 1.5 spacing %g\n",
              pen_place(pen, layout->side.left - layout->letter, top), layout->is_text ? 1 : 1.15);
    bool marked = has_markers(pen);
    for (size_t s = 0; s < figure->series_names.count; s++) {
        const char *name = label_shorten(figure->series_names.items[s], MAX_LEGEND_LETTERS);
        PEN_CLAUSE(pen, "keyentry %s title %s", style_of(pen, s, 0, marked), gnuplot_quote(name));
    }
}
