#include "learn/tracking/tracker.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

TrackerState *tracker_state_new(const Tracker *tracker) {
    return memory_new_aligned(1, sizeof(TrackerState) + tracker->state_size);
}

static void start(TrackerState *learner, const Tracker *tracker, const Course *course,
                  size_t trial) {
    learner->estimate = course->inputs[INPUT_START][trial];
    learner->started = !isnan(learner->estimate);
    if (learner->started) {
        tracker->start(tracker, learner->state, course, trial);
    }
}

void tracker_follow(TrackerState *learner, const Tracker *tracker, const Course *course,
                    size_t from, size_t to) {
    const double *rewards = course->inputs[INPUT_REWARD];
    while (from < to) {
        if (!learner->started) {
            start(learner, tracker, course, from);
        }
        course->prediction[from] = learner->estimate;
        if (!learner->started || isnan(rewards[from])) {
            course->estimate[from++] = learner->estimate;
            continue;
        }
        size_t end = from + 1;
        while (end < to && !isnan(rewards[end])) {
            end++;
        }
        tracker->learn(tracker, learner->state, course, from, end);
        memcpy(&course->prediction[from + 1], &course->estimate[from],
               (end - from - 1) * sizeof(double));
        learner->estimate = course->estimate[end - 1];
        from = end;
    }
}
