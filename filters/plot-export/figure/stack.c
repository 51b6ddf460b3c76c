#include "plot-export/figure/stack.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "plot-export/figure/label_text.h"

typedef struct {
    double mean;
    double spread; /* twice the farthest that it strays from the mean */
} Level;

static Level level_of(const Series *series, Interval shown) {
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
    return (Level){mean, range.to > range.from ? 2 * fmax(range.to - mean, mean - range.from) : 0};
}

/* Flat traces have no say in the scale. */
static double row_height(const Names *units, const Level *levels, const char *unit) {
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

void stack_traces(const Figure *figure, Panel *panel) {
    const Names *units = &figure->series_units;
    OWNED Level *levels = NEW(Level, units->count);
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
