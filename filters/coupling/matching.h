/* Groups of trials, measured as if they were all of one size.
 *
 * Coherence, phase locking and Tort's index are all too high, and the more so the fewer the trials.
 * So a larger group gets the mean over subsets as large as the smallest group. Each subset is
 * spread evenly through the group, and together they hold every trial. */
#pragma once

#include "base/spill.h"
#include "coupling/statistic.h"

/* A group with fewer is not measured, and does not count as the smallest. */
enum { LEAST_TRIALS = 5 };

typedef struct {
    size_t count;
    size_t capacity;
    uint64_t *offsets; /* of its trials in the spill */
    size_t failures[EPOCH_STATUS_COUNT];
} TrialGroup;

/* Starts with only its first three fields. */
typedef struct {
    CouplingStatistic *statistic;
    size_t trial_bytes;
    bool holds; /* the trials until the end; otherwise there is one group, summed as it comes */
    size_t group_count;
    size_t group_capacity;
    TrialGroup *groups;
    Spill spill;
} Matching;

/* Makes the group if it is new. */
TrialGroup *matching_group(Matching *matching, size_t group);
CHECKED bool matching_add(Matching *matching, size_t group, const float complex *coefficients,
                          Error *err);
/* SIZE_MAX if no group can be measured. */
size_t matching_smallest(const Matching *matching);
/* Writes `names->count` results of `block` cells, of which the biased are for `size` trials. */
CHECKED bool matching_measure(Matching *matching, size_t group, size_t size,
                              const ResultNames *names, size_t block, float *results, Error *err);
void matching_free(Matching *matching);
