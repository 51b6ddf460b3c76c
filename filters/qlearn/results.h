/* The tables that qlearn adds: fits and drift. */
#pragma once

#include "qlearn/drift/drift.h"
#include "qlearn/estimate.h"
#include "qlearn/study.h"

typedef struct {
    double slope; /* of the stages' biases on their numbers */
    double p_naive;
    BiasDrift test;
    const char *status; /* "ok", or why there is no test */
} DriftEstimate;

/* Each gives an empty table the --by columns of `trials`, and then its own. */
CHECKED bool fits_declare(Table *fits, const Study *study, const Table *trials, Error *err);
CHECKED bool drift_declare(Table *drift, const Study *study, const Table *trials, Error *err);

void fits_add_row(Table *fits, const Study *study, size_t subject, const FitEstimate *estimate);
void drift_add_row(Table *drift, const Study *study, size_t subject, const DriftEstimate *estimate);
