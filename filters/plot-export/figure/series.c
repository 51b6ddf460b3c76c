#include "plot-export/figure/series.h"

#include "base/memory.h"
#include "stats/line_fit.h"
#include "stats/ranks.h"

#include <math.h>

void series_add(Series *series, Point point) {
    RESERVE(series->points, series->capacity, series->count + 1);
    series->points[series->count++] = point;
}

bool series_has_errors(const Series *series) {
    for (size_t i = 0; i < series->count; i++) {
        if (!isnan(series->points[i].low)) {
            return true;
        }
    }
    return false;
}

static int compare_points(const void *first, const void *second) {
    const Point *a = first;
    const Point *b = second;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

/* By y and then by x, each time leaving equal ones as they were. */
static void sort_points(Series *series) {
    size_t count = series->count;
    OWNED double *keys = NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = isnan(series->points[i].y) ? INFINITY : series->points[i].y;
    }
    OWNED size_t *by_y = ranks_order(keys, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = series->points[by_y[i]].x;
    }
    OWNED size_t *by_x = ranks_order(keys, count);
    OWNED Point *unsorted = series->points;
    series->points = NEW(Point, count);
    series->capacity = count;
    for (size_t i = 0; i < count; i++) {
        series->points[i] = unsorted[by_y[by_x[i]]];
    }
}

const Point *series_sort(Series *series, bool on_both) {
    if (series->count > 1) {
        sort_points(series);
    }
    for (size_t i = 1; i < series->count; i++) {
        const Point *point = &series->points[i];
        if (point->x == point[-1].x && (!on_both || point->y == point[-1].y)) {
            return point;
        }
    }
    return NULL;
}

const Point *series_find(const Series *series, double x, double y) {
    return bsearch(&(Point){.x = x, .y = y}, series->points, series->count, sizeof(Point),
                   compare_points);
}

static bool is_ordered(const Series *series) {
    for (size_t i = 1; i < series->count; i++) {
        if (series->points[i].x < series->points[i - 1].x) {
            return false;
        }
    }
    return true;
}

void series_order(Series *series) {
    if (is_ordered(series)) {
        return;
    }
    Series passes = {0};
    for (size_t i = 0; i < series->count; i++) {
        const Point *point = &series->points[i];
        if (i > 0 && point->x < point[-1].x) {
            series_add(&passes, (Point){point->x, NAN, NAN, NAN, NAN});
        }
        series_add(&passes, *point);
    }
    if (series_sort(series, false)) {
        free(series->points);
        *series = passes;
    } else {
        free(passes.points);
    }
}

static double sliver_of(double x, const Scale *axis, double slivers) {
    return fmin(fmax(floor(scale_fraction(axis, x) * slivers), -1), slivers);
}

/* Adds the first, lowest, highest and last points, each with the band that covers them all. */
static void add_extremes(Series *thinned, const Point *points, size_t count) {
    size_t lowest = 0;
    size_t highest = 0;
    Interval band = {NAN, NAN};
    for (size_t i = 0; i < count; i++) {
        lowest = points[i].y < points[lowest].y || isnan(points[lowest].y) ? i : lowest;
        highest = points[i].y > points[highest].y || isnan(points[highest].y) ? i : highest;
        band = (Interval){fmin(band.from, points[i].low), fmax(band.to, points[i].high)};
    }
    size_t kept[] = {0, size_min(lowest, highest), size_max(lowest, highest), count - 1};
    for (size_t k = 0; k < COUNT_OF(kept); k++) {
        const Point *point = &points[kept[k]];
        if (k == 0 || kept[k] != kept[k - 1]) {
            series_add(thinned, (Point){point->x, point->y, band.from, band.to, NAN});
        }
    }
}

void series_thin(Series *series, const Scale *axis, double slivers) {
    if ((double)series->count <= 4 * slivers || !is_ordered(series)) {
        return;
    }
    Series thinned = {0};
    for (size_t from = 0, to = 0; from < series->count; from = to) {
        double sliver = sliver_of(series->points[from].x, axis, slivers);
        while (to < series->count && sliver_of(series->points[to].x, axis, slivers) == sliver) {
            to++;
        }
        add_extremes(&thinned, series->points + from, to - from);
    }
    free(series->points);
    *series = thinned;
}

Series series_uncovered(const Series *series, const Scale *x, const Scale *y, size_t columns,
                        size_t rows) {
    enum { COVERING = 3 };
    OWNED unsigned char *counts = NEW(unsigned char, (columns * rows));
    Series kept = {0};
    for (size_t i = 0; i < series->count; i++) {
        double across = scale_fraction(x, series->points[i].x);
        double up = scale_fraction(y, series->points[i].y);
        if (across >= 0 && across < 1 && up >= 0 && up < 1) {
            unsigned char *count =
                &counts[(size_t)(up * (double)rows) * columns + (size_t)(across * (double)columns)];
            if (*count < COVERING) {
                ++*count;
                series_add(&kept, series->points[i]);
            }
        }
    }
    return kept;
}

TrendLine series_fit(const Series *series) {
    Interval span = {NAN, NAN};
    LineFit line = {0};
    for (size_t i = 0; i < series->count; i++) {
        Point point = series->points[i];
        if (!isnan(point.y)) {
            line_fit_add(&line, point.x, point.y);
            span = (Interval){fmin(span.from, point.x), fmax(span.to, point.x)};
        }
    }
    const double slope = line.xx > 0 ? line_fit_slope(&line) : NAN;
    return (TrendLine){slope, line_fit_at(&line, 0), slope * (line.xy / line.yy), span};
}
