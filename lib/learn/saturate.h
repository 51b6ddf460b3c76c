/* Limits that keep the learners finite and free of 0/0, whatever finite rewards they see. */
#pragma once

#include "base/simd.h"

#include <float.h>

/* Sums, ratios and reciprocals of variances in this range are all normal numbers. */
#define LEAST_VARIANCE 1e-300
#define GREATEST_VARIANCE 1e300

VECTOR_INLINE double saturate(double value, double least, double greatest) {
    value = value > least ? value : least;
    return value < greatest ? value : greatest;
}

VECTOR_INLINE double prediction_error(double reward, double prediction) {
    return saturate(reward - prediction, -DBL_MAX, DBL_MAX);
}

VECTOR_INLINE double squared_error(double error) {
    return saturate(error * error, LEAST_VARIANCE, GREATEST_VARIANCE);
}
