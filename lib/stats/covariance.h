/* The means and covariances of points that arrive one at a time, with weights. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t size;
    double weight; /* in all */
    double *means;
    double *products; /* of deviations, summed: a square matrix by rows */
} Covariance;

Covariance covariance_new(size_t size);
void covariance_free(Covariance *covariance);
void covariance_clear(Covariance *covariance);

void covariance_add(Covariance *covariance, const double *point, double weight);
/* The covariances of `count` coordinates from `row` on with as many from `column` on. */
void covariance_block(const Covariance *covariance, size_t row, size_t column, size_t count,
                      double *block);
