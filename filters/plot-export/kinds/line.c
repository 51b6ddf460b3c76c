/* Points joined in order of x, with errors as a band. */
#include "plot-export/kinds/line.h"

#include "plot-export/figure/arrange.h"

enum { MOST_MARKED_POINTS = 24 };

const char *line_sem_of(const char *name, const Table *table) {
    size_t stem = strlen(name) - size_min(strlen(name), strlen("mean"));
    const char *sem = intern_format("%.*ssem", (int)stem, name);
    return strcmp(name + stem, "mean") == 0 && table_has(table, sem, NULL) ? sem : NULL;
}

void line_complete_bands(FigureSettings *settings, const Table *table) {
    if (settings->error.count + settings->low.count + settings->high.count > 0) {
        return;
    }
    bool has_sem = false;
    for (size_t i = 0; i < settings->y.count; i++) {
        has_sem |= line_sem_of(settings->y.items[i], table) != NULL;
    }
    for (size_t i = 0; i < settings->y.count; i++) {
        const char *sem = line_sem_of(settings->y.items[i], table);
        const char *low = intern_format("%s_low", settings->y.items[i]);
        const char *high = intern_format("%s_high", settings->y.items[i]);
        bool has_interval = table_has(table, low, NULL) && table_has(table, high, NULL);
        if (has_sem) {
            names_add(&settings->error, sem ? sem : "-");
        } else {
            names_add(&settings->low, has_interval ? low : "-");
            names_add(&settings->high, has_interval ? high : "-");
        }
    }
}

static bool is_dense(const Figure *figure) {
    for (size_t p = 0; p < figure->panel_count; p++) {
        for (size_t s = 0; s < figure->series_names.count; s++) {
            if (figure->panels[p].series[s].count > MOST_MARKED_POINTS) {
                return true;
            }
        }
    }
    return false;
}

static bool continues(const Series *series, size_t index, size_t neighbour) {
    return neighbour < series->count && !isnan(series->points[neighbour].y) &&
           series->points[neighbour].cluster == series->points[index].cluster;
}

/* Halfway to the neighbour, if there is one. */
static double edge_towards(const Series *series, size_t index, size_t neighbour) {
    double x = series->points[index].x;
    bool exists = neighbour < series->count && !isnan(series->points[neighbour].y);
    return exists ? (x + series->points[neighbour].x) / 2 : x;
}

static void note_passing_runs(Panel *panel, size_t s) {
    const Series *series = &panel->series[s];
    for (size_t first = 0, last = 0; first < series->count; first = ++last) {
        while (continues(series, last, last + 1)) {
            last++;
        }
        if (series->points[first].cluster > 0 && !isnan(series->points[first].y)) {
            Interval span = {edge_towards(series, first, first - 1),
                             edge_towards(series, last, last + 1)};
            panel_add_note(panel, (Note){span, .series = s});
        }
    }
}

/* Stars would crowd a time course, so there a bar runs over the points that pass. Other labels
 * stay. */
bool line_arrange(Figure *figure, Panel *panel, Error *err) {
    (void)err;
    size_t count = figure->series_names.count;
    bool has_bars = panel->x->is_axis && !panel->x->categorical;
    has_bars = has_bars || is_dense(figure);
    for (size_t i = 0; i < panel->note_count; i++) {
        has_bars = has_bars && panel->notes[i].text[0] == '*';
    }
    panel->note_count = has_bars ? 0 : panel->note_count;
    for (size_t s = 0; s < count; s++) {
        series_order(&panel->series[s]);
        if (has_bars && s % figure->series_in_row == 0) {
            note_passing_runs(panel, s);
        }
    }
    arrange_include_points(figure, panel, 0);
    return true;
}

static const char *marked_style(const Pen *pen, size_t series, size_t count, bool marked) {
    bool fine = pen->figure->series_names.count > MAX_LEGEND_ENTRIES || count > 1500;
    bool dashed = pen->layout->has_legend && series >= COLOUR_COUNT;
    double width = count > 150 ? 0.8 : 1.2;
    return intern_format(
        "with %s linetype %zu dashtype %s linewidth %g linecolor %s",
        marked ? intern_format("linespoints %s", draw_marker(pen, series, 0.9)) : "lines",
        series + 1, dashed ? "2" : "solid", fine ? 0.45 : width, draw_colour(pen, series, 1));
}

const char *line_style(const Pen *pen, size_t series, size_t count) {
    return marked_style(pen, series, count, false);
}

static const char *style(const Pen *pen, size_t series, size_t count) {
    return marked_style(pen, series, count, !pen->layout->is_text && !is_dense(pen->figure));
}

/* Each group's bars have a row of their own, from the top of the panel down. */
static void draw_passing_run(Pen *pen, const Panel *panel, const Note *note) {
    const Figure *figure = pen->figure;
    double from = fmax(scale_fraction(panel->x, note->span.from), 0);
    double to = fmin(scale_fraction(panel->x, note->span.to), 1);
    double rows = (double)figure->series_names.count / (double)figure->series_in_row;
    double row = (double)note->series / (double)figure->series_in_row;
    double y = 0.97 - row * 0.035 * fmin(1, 3 / rows);
    bool own_colour = rows > 1 && figure->series_in_row == 1;
    if (from <= to) {
        PEN_WRITE(
            pen,
            "set arrow from graph %g,%g to graph %g,%g nohead linewidth 2 linecolor %s front\n",
            from, y, to, y, own_colour ? draw_colour(pen, note->series, 1) : "rgb " INK);
    }
}

void line_draw(Pen *pen, const Panel *panel, Box box) {
    draw_series(pen, panel, panel->series, NULL);
    draw_stars(pen, panel, box);
    for (size_t i = 0; i < panel->note_count; i++) {
        if (!panel->notes[i].text) {
            draw_passing_run(pen, panel, &panel->notes[i]);
        }
    }
}

const FigureKind line_figure = {
    "line", DRAWN_AS_LINES, .takes_signal = true, .x_margin = USUAL_MARGIN, .style = style,
};
