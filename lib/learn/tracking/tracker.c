#include "learn/tracking/tracker.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

Learner *learner_new(const Tracker *tracker) {
    return memory_new_aligned(1, sizeof(Learner) + tracker->state_size);
}

static void start(Learner *learner, const Tracker *tracker, const Track *track, size_t trial) {
    learner->estimate = track->inputs[INPUT_START][trial];
    learner->started = !isnan(learner->estimate);
    if (learner->started) {
        tracker->start(tracker, learner->state, track, trial);
    }
}

void learner_follow(Learner *learner, const Tracker *tracker, const Track *track, size_t from,
                    size_t to) {
    const double *rewards = track->inputs[INPUT_REWARD];
    while (from < to) {
        if (!learner->started) {
            start(learner, tracker, track, from);
        }
        track->prediction[from] = learner->estimate;
        if (!learner->started || isnan(rewards[from])) {
            track->estimate[from++] = learner->estimate;
            continue;
        }
        size_t end = from + 1;
        while (end < to && !isnan(rewards[end])) {
            end++;
        }
        tracker->learn(tracker, learner->state, track, from, end);
        memcpy(&track->prediction[from + 1], &track->estimate[from],
               (end - from - 1) * sizeof(double));
        learner->estimate = track->estimate[end - 1];
        from = end;
    }
}
