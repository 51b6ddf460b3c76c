/* Traces, one above another. Each is centred on its own row of the y axis. Those with one unit
 * share a scale, at which the median trace fills its row, and which a bar beside the first of them
 * shows. */
#include "base/buffer.h"
#include "base/memory.h"
#include "plot-export/figure/arrange.h"
#include "plot-export/figure/draw.h"
#include "plot-export/figure/label_text.h"

typedef struct {
    double mean;
    double spread; /* twice the farthest that it strays from the mean */
} TraceLevel;

static TraceLevel level_of(const Series *series, Interval shown) {
    double sum = 0;
    double count = 0;
    Interval range = {NAN, NAN};
    for (size_t i = 0; i < series->count; i++) {
        Point point = series->points[i];
        if (!isnan(point.y) && !(point.x < shown.from || point.x > shown.to)) {
            sum += point.y;
            count++;
            range = (Interval){fmin(range.from, point.y), fmax(range.to, point.y)};
        }
    }
    double mean = sum / count;
    return (TraceLevel){mean,
                        range.to > range.from ? 2 * fmax(range.to - mean, mean - range.from) : 0};
}

/* Flat traces have no say in the scale. */
static double row_height(const Names *units, const TraceLevel *levels, const char *unit) {
    Series spreads = {0};
    for (size_t s = 0; s < units->count; s++) {
        if (units->items[s] == unit && levels[s].spread > 0) {
            series_add(&spreads, (Point){.x = levels[s].spread});
        }
    }
    series_sort(&spreads, false);
    double median = spreads.count > 0 ? spreads.points[spreads.count / 2].x : 1;
    free(spreads.points);
    return median;
}

static void add_scale_bar(Panel *panel, size_t row, double height, const char *unit) {
    double size = scale_round_up(0.4 * height);
    double half = size / height / 2;
    if (strcmp(unit, "uV") == 0 && size >= 1e3) {
        unit = size >= 1e6 ? "V" : "mV";
        size /= size >= 1e6 ? 1e6 : 1e3;
    }
    const char *text = intern_format("%s %s", label_number(size, 3), label_unit(unit));
    panel_add_note(panel, (Note){{(double)row - half, (double)row + half}, (double)row, text});
}

/* The number, after the name's NUL, keeps like-named traces apart. */
static void name_row(Scale *axis, const char *name, size_t row) {
    OWNED_BY(buffer_free) Buffer key = {0};
    buffer_printf(&key, "%s%c%zu", name, '\0', row);
    dictionary_add(&axis->categories, key.bytes, key.size);
}

static void stack_traces(const Figure *figure, Panel *panel) {
    const Names *units = &figure->series_units;
    OWNED TraceLevel *levels = NEW(TraceLevel, units->count);
    OWNED double *heights = NEW(double, units->count);
    for (size_t s = 0; s < units->count; s++) {
        levels[s] = level_of(&panel->series[s], figure->settings->x_range);
    }
    panel->note_count = 0;
    panel->y->categorical = true;
    for (size_t s = 0; s < units->count; s++) {
        size_t first = s;
        names_find(units, units->items[s], &first);
        heights[s] = first < s ? heights[first] : row_height(units, levels, units->items[s]);
        if (first == s) {
            add_scale_bar(panel, s, heights[s], units->items[s]);
        }
        name_row(panel->y, figure->series_names.items[s], s);
        for (size_t i = 0; i < panel->series[s].count; i++) {
            Point *point = &panel->series[s].points[i];
            double y = (double)s - (point->y - levels[s].mean) / heights[s];
            *point = (Point){point->x, y, NAN, NAN, NAN};
        }
    }
}

static void complete(FigureSettings *settings, const Table *table) {
    (void)table;
    bool log_x = figure_settings_log(settings, "x");
    settings->log.count = 0;
    names_add(&settings->log, log_x ? "x" : "none");
    if (settings->y_labels.count == 0) {
        names_add(&settings->y_labels, "");
    }
    settings->across = settings->across > 0 ? settings->across : 1;
}

static bool arrange(Figure *figure, Panel *panel, Error *err) {
    (void)err;
    for (size_t s = 0; s < figure->series_names.count; s++) {
        series_order(&panel->series[s]);
    }
    stack_traces(figure, panel);
    arrange_include_points(figure, panel, 0.1);
    return true;
}

static Box usual_panel(const Figure *figure) {
    double height = 20 * (double)figure->series_names.count;
    return (Box){.width = 400, .height = fmin(fmax(height, 100), 600)};
}

static double side_width(const PageLayout *layout, const Figure *figure) {
    double width = 0;
    for (size_t p = 0; p < figure->panel_count; p++) {
        for (size_t i = 0; i < figure->panels[p].note_count; i++) {
            const char *text = figure->panels[p].notes[i].text;
            width = fmax(width, layout_text_width(layout, text) + 2 * layout->letter);
        }
    }
    return width;
}

/* Blue and black in turn. */
static const char *style(const Pen *pen, size_t series, size_t count) {
    (void)count;
    return intern_format("with lines linetype 1 dashtype solid linewidth 0.45 linecolor %s",
                         draw_colour(pen, series % 2 * 6, 1));
}

static void draw_scale_bar(Pen *pen, const Panel *panel, const Note *note, Box box) {
    double x = box.left + box.width + 1.5 * pen->layout->letter;
    double from = box.bottom + box.height * scale_fraction(panel->y, note->span.from);
    double to = box.bottom + box.height * scale_fraction(panel->y, note->span.to);
    PEN_WRITE(pen, "set arrow from %s to %s nohead linewidth 1.2 linecolor " INK "\n",
              pen_place(pen, x, from), pen_place(pen, x, to));
    pen_text(pen, note->text, x + pen->layout->letter, (from + to) / 2, "left");
}

static void draw(Pen *pen, const Panel *panel, Box box) {
    draw_series(pen, panel, panel->series, NULL);
    for (size_t i = 0; i < panel->note_count; i++) {
        draw_scale_bar(pen, panel, &panel->notes[i], box);
    }
}

const FigureKind trace_figure = {
    "trace",
    .takes_signal = true,
    .complete = complete,
    .arrange = arrange,
    .y_margin = USUAL_MARGIN,
    .border = 1,
    .usual_panel = usual_panel,
    .side_width = side_width,
    .draw = draw,
    .joins_points = true,
    .style = style,
};
