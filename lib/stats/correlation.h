/* Correlation of two series and the regression of one on the other, with others held constant. */
#pragma once

#include "stats/student.h"

typedef enum { CORRELATION_SPEARMAN, CORRELATION_PEARSON } CorrelationMethod;

/* Finite values, one series after another: x, y, and then each control. */
typedef struct {
    double *values;
    size_t count; /* in each series */
    size_t control_count;
} Observations;

/* What the data do not determine is NAN. Only p_shift allows for dependence between values. */
typedef struct {
    double rho;
    double z_error; /* the standard error of Fisher's z = atanh(rho) */
    double p_independent;
    double p_shift;
    Estimate slope;
    Estimate intercept; /* at the means of the controls */
    double r2;          /* the share that x explains of what the controls leave of y's variance */
} Correlation;

/* `reach` is that of the shift test, or 0 to go without. The observations are overwritten. */
Correlation correlation_of(Observations observations, CorrelationMethod method, size_t reach);

/* Spearman's two-sided p over all orders of y, for up to nine values and no controls, where the
 * usual approximation is too small. Otherwise NAN. */
double correlation_exact_p(Observations observations);

/* `confidence` is a fraction, such as 0.95. */
Interval correlation_interval(const Correlation *correlation, double confidence);
