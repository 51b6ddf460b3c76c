/* Limits that keep the learners finite and free of 0/0, whatever finite rewards they see. */
#pragma once

#include "base/simd_math.h"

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

/* The same for vectors. */
VECTOR_INLINE Doubles bounded(Doubles values, double least, double greatest) {
    return doubles_min(doubles_max(values, doubles_of(least)), doubles_of(greatest));
}

VECTOR_INLINE Doubles prediction_errors(double reward, Doubles predictions) {
    return bounded(reward - predictions, -DBL_MAX, DBL_MAX);
}

VECTOR_INLINE Doubles bounded_variances(Doubles variances) {
    return bounded(variances, LEAST_VARIANCE, GREATEST_VARIANCE);
}
