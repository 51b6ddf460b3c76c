/* Sums and products over whole series of finite values. */
#pragma once

#include <stddef.h>

double series_sum(const double *values, size_t count);
double series_dot(const double *a, const double *b, size_t count);
/* values += weight * other */
void series_add(double *values, double weight, const double *other, size_t count);
void series_scale(double *values, double factor, size_t count);
/* Returns the mean that it has subtracted. Equal values become exactly zero. */
double series_centre(double *values, size_t count);
/* Scales to a sum of squares of 1, unless all are zero, and returns the former sum of squares. */
double series_normalise(double *values, size_t count);
/* For the caller to free. */
double *series_copy(const double *values, size_t count);
