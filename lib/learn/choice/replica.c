#include "learn/choice/replica.h"

#include "base/memory.h"

#include <math.h>

static double outcome_shown(const ChoiceTrial *trial, size_t arm) {
    if ((int)arm == trial->choice) {
        return trial->reward;
    }
    return trial->unchosen ? trial->unchosen[arm] : NAN;
}

/* Counts the trial's outcomes in their pools, and stores them there if `outcomes` is given. */
static void pool_outcomes(const Replicator *replicator, const ChoiceTrial *trial, size_t *counts,
                          double *outcomes) {
    for (size_t arm = 0; arm < replicator->arm_count; arm++) {
        size_t pool = trial->context * replicator->arm_count + arm;
        double outcome = outcome_shown(trial, arm);
        if (!isnan(outcome) && outcomes) {
            outcomes[replicator->starts[pool] + counts[pool]] = outcome;
        }
        counts[pool] += isnan(outcome) ? 0 : 1;
    }
}

Replicator replicator_of(ChoiceSequence real, size_t arm_count) {
    size_t pool_count = real.context_count * arm_count;
    Replicator replicator = {.real = real,
                             .arm_count = arm_count,
                             .starts = NEW(size_t, pool_count + 1),
                             .replica = sequence_copy(real),
                             .unchosen = NEW(double, (real.count * arm_count))};
    OWNED size_t *counts = NEW(size_t, pool_count);
    for (size_t t = 0; t < real.count; t++) {
        pool_outcomes(&replicator, &real.trials[t], counts, NULL);
    }
    for (size_t pool = 0; pool < pool_count; pool++) {
        replicator.starts[pool + 1] = replicator.starts[pool] + counts[pool];
        counts[pool] = 0;
    }
    replicator.outcomes = NEW(double, replicator.starts[pool_count]);
    for (size_t t = 0; t < real.count; t++) {
        pool_outcomes(&replicator, &real.trials[t], counts, replicator.outcomes);
    }
    return replicator;
}

void replicator_free(Replicator *replicator) {
    free(replicator->starts);
    free(replicator->outcomes);
    free(replicator->unchosen);
    sequence_free(&replicator->replica);
}

/* `seen` counts each pool's outcomes before this trial. */
static double draw_outcome(const Replicator *replicator, const ChoiceTrial *real, size_t arm,
                           const size_t *seen, gsl_rng *rng) {
    enum { REACH = 10 }; /* outcomes on each side of the trial */
    size_t pool = real->context * replicator->arm_count + arm;
    size_t size = replicator->starts[pool + 1] - replicator->starts[pool];
    if (size == 0) {
        return real->reward;
    }
    size_t first = seen[pool] - size_min(seen[pool], REACH);
    size_t end = size_min(seen[pool] + REACH, size);
    size_t drawn = first + gsl_rng_uniform_int(rng, end - first);
    return replicator->outcomes[replicator->starts[pool] + drawn];
}

static int16_t draw_choice(const ChoiceLearner *learner, const ChoiceTrial *trial, gsl_rng *rng) {
    double values[MAX_ARMS];
    double probabilities[MAX_ARMS];
    learner_predict(learner, trial, values, probabilities);
    double left = gsl_rng_uniform(rng);
    int16_t arm = 0;
    while ((size_t)arm + 1 < learner->model->arm_count && left >= probabilities[arm]) {
        left -= probabilities[arm++];
    }
    return arm;
}

static void draw_trial(Replicator *replicator, size_t t, const ChoiceLearner *learner,
                       const size_t *seen, gsl_rng *rng) {
    const ChoiceTrial *real = &replicator->real.trials[t];
    ChoiceTrial *trial = &replicator->replica.trials[t];
    trial->choice = draw_choice(learner, trial, rng);
    if (!isnan(real->reward)) {
        trial->reward = draw_outcome(replicator, real, (size_t)trial->choice, seen, rng);
    }
    if (real->unchosen) {
        double *unchosen = replicator->unchosen + t * replicator->arm_count;
        for (size_t arm = 0; arm < replicator->arm_count; arm++) {
            unchosen[arm] = draw_outcome(replicator, real, arm, seen, rng);
        }
        trial->unchosen = unchosen;
    }
}

ChoiceSequence replicator_play(Replicator *replicator, const ChoiceModel *model,
                               const Parameters *parameters, gsl_rng *rng) {
    ChoiceSequence replica = replicator->replica;
    OWNED size_t *seen = NEW(size_t, (replica.context_count * replicator->arm_count));
    OWNED LatestChoice *latest = NEW(LatestChoice, replica.context_count);
    OWNED_BY(learner_free) ChoiceLearner learner;
    learner_init(&learner, model, replica.context_count);
    learner_set(&learner, parameters);
    learner_start_drift(&learner, sequence_answered_count(replica));
    for (size_t t = 0; t < replica.count; t++) {
        ChoiceTrial *trial = &replica.trials[t];
        trial_recall(trial, latest[trial->context]);
        if (trial->scored) {
            draw_trial(replicator, t, &learner, seen, rng);
        }
        trial_remember(trial, &latest[trial->context]);
        learner_run(&learner, sequence_part(replica, t, t + 1), NULL);
        pool_outcomes(replicator, &replicator->real.trials[t], seen, NULL);
    }
    return replica;
}
