/* The table `correlations`: a row for each group, y and x, with a block of cells if there are axes.
 */
#pragma once

#include "correlate/across_units.h"
#include "inference/analysis.h"

typedef struct {
    const CorrelationSettings *settings;
    Analysis analysis;
    size_t *controls; /* places, for the test at hand */
    Observations observations;
    /* Made from the observations, whenever they change. */
    Predictor pooled;
    SequenceTest sequence;
    UnitSet units;
    double *x_normalised;
} Correlations;

CHECKED bool correlations_init(Correlations *correlations, const CorrelationSettings *settings,
                               const Table *table, const Names *by, Error *err);
void correlations_free(Correlations *correlations);
