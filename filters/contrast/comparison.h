/* Whether two samples, or the members of pairs, differ: choice of test, test and effect sizes. */
#pragma once

#include "stats/shapiro.h"
#include "stats/student.h"

#include <stdbool.h>

typedef enum { TESTS_AUTOMATIC, TESTS_T, TESTS_RANK } TestFamily;

/* Finite values. Paired samples have one length. */
typedef struct {
    double *a;
    double *b;
    double *differences; /* of pairs; NULL for unpaired samples */
    size_t a_count;
    size_t b_count;
} Samples;

/* How to compare, and what is kept from one comparison to the next. */
typedef struct {
    bool equal_variance;
    bool against_number;
    bool brief; /* leave out what the test does not need, for the many cells of a map */
    double confidence;
    ShapiroWeights weights[2];
    size_t critical_counts[2];
    size_t critical;
} Comparer;

/* What the data do not determine is NAN. */
typedef struct {
    Moments a;
    Moments b;
    Estimate difference; /* of the means, a less b */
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

/* The automatic choice takes ranks when Shapiro-Wilk rejects normality. */
Comparison comparison_of(Comparer *comparer, const Samples *samples, TestFamily family);
/* The difference that the comparison's test is about, and its interval. */
double comparison_estimate(Comparer *comparer, const Samples *samples, const Comparison *comparison,
                           Interval *interval);
void comparer_free(Comparer *comparer);
