#include "learn/tracking/voters.h"

#include "learn/hetlearn.h"

static Hetlearn model_of(const Tracker *tracker) {
    size_t count = tracker->detail_count;
    return (Hetlearn){.count = count, .rates = tracker->values, .tau = tracker->values[count]};
}

static void start(const Tracker *tracker, void *state, const Track *track, size_t trial) {
    Hetlearn model = model_of(tracker);
    hetlearn_start(&model, state, track->inputs[INPUT_START][trial]);
}

VECTOR_INLINE void learn(Hetlearn model, Readout readout, Sublearner *restrict sublearners,
                         const Track *track, size_t from, size_t to) {
    double weights[MAX_SUBLEARNERS];
    for (size_t trial = from; trial < to; trial++) {
        hetlearn_learn(&model, sublearners, track->inputs[INPUT_REWARD][trial]);
        Vote vote = readout == READOUT_VOTE ? hetlearn_vote(&model, sublearners, weights)
                                            : hetlearn_best(&model, sublearners, weights);
        track->estimate[trial] = vote.estimate;
        track->learning_rate[trial] = vote.learning_rate;
        for (size_t i = 0; i < model.count; i++) {
            track->details[i][trial] = weights[i];
        }
    }
}

VECTORISED static void learn_by_vote(const Tracker *tracker, void *state, const Track *track,
                                     size_t from, size_t to) {
    learn(model_of(tracker), READOUT_VOTE, state, track, from, to);
}

VECTORISED static void learn_by_best(const Tracker *tracker, void *state, const Track *track,
                                     size_t from, size_t to) {
    learn(model_of(tracker), READOUT_BEST, state, track, from, to);
}

Tracker voters_tracker(const double *rates_and_tau, size_t rate_count, Readout readout) {
    return (Tracker){
        .state_size = rate_count * sizeof(Sublearner),
        .start = start,
        .learn = readout == READOUT_VOTE ? learn_by_vote : learn_by_best,
        .detail_count = rate_count,
        .parameter_count = rate_count + 1,
        .values = rates_and_tau,
    };
}
