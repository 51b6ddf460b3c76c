#include "base/memory.h"
#include "plot-export/figure/draw.h"
#include "plot-export/figure/gnuplot.h"
#include "plot-export/figure/label_text.h"

enum { PIECE_POINTS = 64 };

/* Okabe and Ito's colours, which people with any common colour blindness can tell apart. */
static const unsigned colours[COLOUR_COUNT] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                               0xe69f00, 0x56b4e9, 0x000000, 0x999999};
/* gnuplot's filled disc, square, triangle and diamond. */
static const int markers[] = {7, 5, 9, 13};

const char *draw_colour(const Pen *pen, size_t series, double opacity) {
    unsigned colour = colours[series % COUNT_OF(colours)];
    unsigned clearness = pen->layout->is_text ? 0 : (unsigned)lround(255 * (1 - opacity));
    return intern_format("rgb '#%02x%06x'", clearness, colour);
}

const char *draw_marker(const Pen *pen, size_t series, double size) {
    if (pen->layout->is_text) {
        return intern_format("pointtype '%c'", "*o+x#%@="[series % 8]);
    }
    size_t shape = (series + series / COUNT_OF(colours)) % COUNT_OF(markers);
    return intern_format("pointtype %d pointsize %.3g", markers[shape], size * pen->dot);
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
    bool is_line = pen->figure->kind->joins_points;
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

static bool has_band(const Pen *pen, const Panel *panel, const Series *series) {
    return pen->figure->kind->joins_points && !panel->x->categorical && series->count > 1;
}

/* On a logarithmic axis, an error that reaches below zero runs to the foot of the panel. */
static const char *low_column(const Panel *panel) {
    return panel->y->log ? intern_format("($3 <= 0 ? %g : $3)", panel->y->range.from) : "3";
}

static void draw_note(Pen *pen, const Panel *panel, const Note *note, Box box) {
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

void draw_stars(Pen *pen, const Panel *panel, Box box) {
    for (size_t i = 0; i < panel->note_count; i++) {
        if (panel->notes[i].text) {
            draw_note(pen, panel, &panel->notes[i], box);
        }
    }
}

static void draw_marks(Pen *pen, const Panel *panel, const Series *series, size_t s,
                       const char *data, const char *error_colour) {
    const Figure *figure = pen->figure;
    double width = 0.92 * figure->kind->spread / (double)figure->series_names.count;
    PEN_CLAUSE(pen, "%s using 1:2%s %s notitle %s", data,
               width > 0 ? intern_format(":(%g)", width) : "",
               figure->kind->style(pen, s, panel->series[s].count),
               gnuplot_quote(figure->series_names.items[s]));
    if (series_has_errors(series) && !has_band(pen, panel, series)) {
        PEN_CLAUSE(pen, "%s using 1:2:%s:4 with yerrorbars %s linewidth 0.7 linecolor %s notitle",
                   data, low_column(panel),
                   pen->layout->is_text ? "linetype -1 pointtype '+'" : "pointtype -1",
                   error_colour ? error_colour : draw_colour(pen, s, 1));
    }
}

void draw_series(Pen *pen, const Panel *panel, const Series *shown, const char *error_colour) {
    size_t count = pen->figure->series_names.count;
    OWNED const char **data = NEW(const char *, count);
    for (size_t s = 0; s < count; s++) {
        bool errors = series_has_errors(&shown[s]);
        data[s] = has_points(&shown[s]) ? write_points(pen, &shown[s], errors) : NULL;
        if (errors && has_band(pen, panel, &shown[s]) && !pen->layout->is_text) {
            PEN_CLAUSE(pen,
                       "%s using 1:%s:4 with filledcurves fillstyle transparent solid 0.2 "
                       "noborder fillcolor %s notitle",
                       data[s], low_column(panel), draw_colour(pen, s, 1));
        }
    }
    for (size_t s = 0; s < count; s++) {
        if (data[s]) {
            draw_marks(pen, panel, &shown[s], s, data[s], error_colour);
        }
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
    for (size_t s = 0; s < figure->series_names.count; s++) {
        const char *name = label_shorten(figure->series_names.items[s], MAX_LEGEND_LETTERS);
        PEN_CLAUSE(pen, "keyentry %s title %s", figure->kind->style(pen, s, 0),
                   gnuplot_quote(name));
    }
}
