/* The points of one line, cloud, set of bars or map. Starts as {0}. */
#pragma once

#include "plot-export/figure/scale.h"

/* A point whose y is NAN breaks a line. */
typedef struct {
    double x;
    double y;
    double low; /* NAN without an error band or bar */
    double high;
    double z;
    double cluster; /* above 0 if it passes the test, and equal for points that do so together */
} Point;

typedef struct {
    size_t count;
    size_t capacity;
    Point *points;
} Series;

/* Least squares. NAN where the points do not determine it. */
typedef struct {
    double slope;
    double intercept;
    double r2;
    Interval span; /* of x */
} TrendLine;

void series_add(Series *series, Point point);
bool series_has_errors(const Series *series);
/* Sorts by x and then y. If two points share x (and y, with `on_both`), returns one of them. */
const Point *series_sort(Series *series, bool on_both);
/* In a sorted series; NULL where there is none. */
const Point *series_find(const Series *series, double x, double y);
/* Sorts by x, unless values of x recur: the points are then several passes, each its own line. */
void series_order(Series *series);
/* Of a long ordered line, keeps the extremes in each sliver of the axis, which look the same. */
void series_thin(Series *series, const Scale *axis, double slivers);
/* A copy of a cloud without the points that a few others, in the same cell of a grid, cover. */
Series series_uncovered(const Series *series, const Scale *x, const Scale *y, size_t columns,
                        size_t rows);
TrendLine series_fit(const Series *series);
