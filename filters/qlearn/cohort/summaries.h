/* From a cohort's draws to the tables `cohort` and `draws`, and to each subject's estimates. */
#pragma once

#include "qlearn/cohort/sampler.h"
#include "table/table.h"

/* A posterior median and its central 95% interval. */
typedef struct {
    double median;
    Interval interval;
} Credible;

typedef struct {
    const Model *model;
    const CohortHierarchy *hierarchy;
    const CohortDraws *draws;
} CohortPosterior;

/* The name of a part of the population, for messages and as a column of the draws. */
const char *cohort_part_name(const CohortPosterior *posterior, size_t part);

/* Fills both empty tables, and `subjects` by subject and then the model's quantity. */
void cohort_summarise(const CohortPosterior *posterior, Table *cohort, Table *draws,
                      Credible *subjects);
/* Records with the draws something that simulating from them needs. */
void draws_add_constant(Table *draws, const char *name, double value);
