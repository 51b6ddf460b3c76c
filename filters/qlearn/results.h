/* The tables that qlearn adds: fits, drift and priors. */
#pragma once

#include "learn/choice/drift.h"
#include "qlearn/estimate.h"

typedef struct {
    double slope; /* of the stages' biases on their numbers */
    double p_naive;
    BiasDrift test;
    const char *status; /* "ok", or why there is no test */
} DriftEstimate;

/* Each gives an empty table the --by columns of `trials`, and then its own. */
CHECKED bool fits_declare(Table *fits, const Subjects *subjects, const Table *trials,
                          const Specification *specification, Error *err);
CHECKED bool drift_declare(Table *drift, const Subjects *subjects, const Table *trials, Error *err);

void fits_add_row(Table *fits, const Subjects *subjects, size_t subject,
                  const Specification *specification, const FitEstimate *estimate);
void drift_add_row(Table *drift, const Subjects *subjects, size_t subject,
                   const DriftEstimate *estimate);

/* A row for each fitted parameter's prior. */
Table priors_table(const ChoiceModel *model);
