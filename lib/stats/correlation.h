/* Correlation of two series and the regression of one on the other, with others held constant. What
 * depends on x alone is worked out once, for any number of y. */
#pragma once

#include "stats/nuisance.h"
#include "stats/student.h"

typedef struct {
    Basis controls;
    double *x; /* what the controls leave of it */
    double x_mean;
    double xx;
    double df;
} Regression;

/* What the data do not determine is NAN. The errors take the values to be independent. */
typedef struct {
    double rho;
    double yy; /* the sum of squares that the controls leave of y */
    Estimate slope;
    Estimate intercept; /* at the means of the controls */
} Correlation;

Regression regression_of(const Design *design);
/* Leaves in y what the controls leave of it. */
Correlation regression_fit(const Regression *regression, double *y);
void regression_free(Regression *regression);

/* Two-sided, for independent values. */
double correlation_p(const Correlation *correlation);
/* Fisher's interval. `confidence` is a fraction, such as 0.95. */
Interval correlation_interval(const Correlation *correlation, bool ranked, double confidence);
/* Spearman's two-sided p over all orders of y, for up to nine values and no controls, where the
 * usual approximation is too small. Otherwise NAN. y is as regression_fit leaves its ranks. */
double correlation_exact_p(const Regression *ranks, double *y);
