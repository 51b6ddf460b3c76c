/* Whether two samples, or the members of pairs, differ: choice of test, test and effect sizes. */
#pragma once

#include "stats/student.h"

#include <stdbool.h>

typedef enum { TESTS_AUTOMATIC, TESTS_T, TESTS_RANK } TestFamily;

typedef struct {
    TestFamily family; /* automatic takes ranks when Shapiro-Wilk rejects normality */
    bool equal_variance;
} TestChoice;

/* Finite values. Paired samples have one length. */
typedef struct {
    double *a;
    double *b;
    size_t a_count;
    size_t b_count;
    bool paired;
} Samples;

/* What the data do not determine is NAN. */
typedef struct {
    Moments a;
    Moments b;
    Estimate difference; /* a less b, whichever test is used */
    const char *test;
    bool ranked;
    double statistic;
    double p;
    double least_p;   /* the smallest that the test could give for so many values */
    double p_shapiro; /* of the differences, or the lesser of the two samples' */
    double cohen_d;
    double hedges_g;
    double rank_biserial;
} Comparison;

Comparison comparison_of(const Samples *samples, TestChoice choice);
