/* Estimates whose error follows Student's t distribution: t-tests and their intervals. */
#pragma once

#include "base/scalar.h"
#include "stats/moments.h"

typedef struct {
    double value;
    double error; /* standard error */
    double df;
} Estimate;

Estimate student_mean(const Moments *sample);
/* The mean of a less that of b, with one variance for both (Student) or one each (Welch). */
Estimate student_pooled_difference(const Moments *a, const Moments *b);
Estimate student_welch_difference(const Moments *a, const Moments *b);
double student_pooled_variance(const Moments *a, const Moments *b);

/* Two-sided, against zero. Both give NAN where there are no degrees of freedom. */
double student_p(Estimate estimate);
/* `confidence` is a fraction, such as 0.95. The first gives the |t| that bounds the interval. */
double student_critical(double df, double confidence);
Interval student_interval(Estimate estimate, double confidence);
