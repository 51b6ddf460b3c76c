/* Markov chains for the posterior of a hierarchy.
 *
 * A sweep draws the population given the subjects, moves each subject given the population, and
 * then proposes another population that all the subjects follow. The first is quick where subjects'
 * data are strong, and the last where they are weak or the spread is small. */
#pragma once

#include "qlearn/cohort/population.h"

/* Each quantity's draws lie together, one chain after another. */
typedef struct {
    size_t length;      /* of a chain */
    double *population; /* by part, as in Population but with the spreads themselves */
    float *subjects;    /* by subject, then trait */
} CohortDraws;

/* The worst that the checks of convergence found. */
typedef struct {
    size_t sweeps;
    double rhat;
    double ess;
    size_t part; /* of the population, that has the least ESS */
    bool population_is_sound;
    double subject_rhat;
    size_t subject;
} Mixing;

typedef struct {
    uint64_t seed;
    size_t length; /* the draws to keep from each chain: even, and at least 250 */
    /* For each subject in turn, parameters at which its likelihood is high, or NAN. */
    const double *starts;
    /* Called now and then, with counts of sweeps. False stops the run. */
    bool (*progress)(void *context, size_t done, size_t planned);
    void *context;
} Sampling;

typedef enum { SAMPLER_CONVERGED, SAMPLER_UNCONVERGED, SAMPLER_STOPPED } SamplerOutcome;

/* Samples for longer and longer, until the chains have converged or a limit is reached. There must
 * be at least two subjects. Whatever the outcome, `draws` is released with cohort_draws_free. */
SamplerOutcome sample_cohort(const CohortHierarchy *hierarchy, const Sampling *sampling,
                             CohortDraws *draws, Mixing *mixing);
void cohort_draws_free(CohortDraws *draws);
