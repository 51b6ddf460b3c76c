/* Correlation with the animal as the unit: the means of the units' own results, and their test. */
#pragma once

#include "correlate/finding.h"
#include "correlate/predictor.h"
#include "inference/null_scores.h"
#include "inference/observations.h"

typedef enum {
    UNITS_OWN_COURSE,   /* t-test of the correlations with what each unit's x does alone */
    UNITS_SHARED_SHIFT, /* x is the same for all: one shift for all, and a t-test */
    UNITS_PLAIN,        /* t-test of Fisher's z, for independent rows */
    UNITS_UNTESTABLE,
} UnitTest;

typedef struct {
    size_t id;
    size_t first; /* among the observations */
    Predictor predictor;
    const double *own;
    SequenceTest sequence;
} Unit;

/* Starts as {0}. Units in which x leaves nothing to correlate are not among these. */
typedef struct {
    UnitTest test;
    const char *status; /* why it is untestable */
    Unit *units;
    size_t count;
    size_t total; /* in the group */
    double *own;
    size_t reach;
    /* For one cell: the units that have a result, and each one's. */
    size_t *ids;
    double *values;
    double *rho;
} UnitSet;

UnitSet unit_set_of(const Observations *observations, const CellReader *reader,
                    const CorrelationSettings *settings);
/* Replaces all but the naive results. */
void unit_set_find(UnitSet *set, const double *y, double confidence, NullScores *scores,
                   Finding *finding);
void unit_set_free(UnitSet *set);
