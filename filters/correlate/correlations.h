/* The table `correlations`: a row for each group, y and x. */
#pragma once

#include "inference/inference.h"
#include "inference/records.h"
#include "stats/correlation.h"

typedef struct {
    Names y;
    Names x;
    Names controls;
    CorrelationMethod method;
    Inference inference;
} CorrelationSettings;

typedef struct {
    const CorrelationSettings *settings;
    Collection collection;
    size_t first_y; /* places in a record */
    size_t first_x;
    size_t first_control;
    Table result;
} Correlations;

CHECKED bool correlations_init(Correlations *correlations, const CorrelationSettings *settings,
                               const Table *table, const Names *by, Error *err);
/* Adds the group's rows to the result, from the records collected so far. */
void correlations_add_group(Correlations *correlations, size_t group);
void correlations_free(Correlations *correlations);
