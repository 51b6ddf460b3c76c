/* The least-squares line through points that arrive one at a time. */
#pragma once

#include <stddef.h>

/* Starts as {0}. The sums are about the means, so large offsets such as Unix times cost nothing. */
typedef struct {
    size_t count;
    double weight; /* of all the points */
    double x_mean;
    double y_mean;
    double xx;
    double xy;
    double yy;
} LineFit;

/* `weight` is above zero. */
void line_fit_add_weighted(LineFit *line, double x, double y, double weight);
void line_fit_add(LineFit *line, double x, double y);
/* Adds all the points of `more`, which has some. */
void line_fit_merge(LineFit *line, const LineFit *more);

/* 0 until two points differ in x, which `xx` being above zero tells. */
double line_fit_slope(const LineFit *line);
double line_fit_at(const LineFit *line, double x);
/* The standard error of the slope through unweighted points, with count - 2 degrees of freedom. */
double line_fit_slope_error(const LineFit *line);
