/* What correlate is asked, and what it finds for one y and x in one cell. */
#pragma once

#include "inference/inference.h"
#include "stats/correlation.h"

typedef enum { CORRELATION_SPEARMAN, CORRELATION_PEARSON } CorrelationMethod;

typedef struct {
    Names y;
    Names x;
    Names controls;
    Names factors;
    bool joint;
    CorrelationMethod method;
    bool running;
    int64_t every;
    Inference inference;
} CorrelationSettings;

typedef struct {
    size_t rows;
    size_t n;
    double units;
    double rho;
    double rho_adjusted; /* the correlation that p tests */
    double p;
    double p_naive;
    double slope;
    double intercept;
    double r2;
    Interval rho_interval;
    Interval slope_interval;
    Interval intercept_interval;
    Interval naive_slope_interval;
    const char *test;
    const char *status;
} Finding;
