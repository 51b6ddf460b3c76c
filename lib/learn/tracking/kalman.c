#include "learn/tracking/kalman.h"

static void start(const Tracker *tracker, void *state, const Course *course, size_t trial) {
    *(Kalman *)state = (Kalman){.value = course->inputs[INPUT_START][trial],
                                .uncertainty = tracker->values[KALMAN_FIRST_UNCERTAINTY]};
}

VECTORISED static void learn(const Tracker *tracker, void *state, const Course *course, size_t from,
                             size_t to) {
    const double scale = tracker->values[KALMAN_VOLATILITY_SCALE];
    Kalman kalman = *(Kalman *)state;
    for (size_t trial = from; trial < to; trial++) {
        course->learning_rate[trial] = kalman_learn(&kalman, course->inputs[INPUT_REWARD][trial],
                                                    scale * course->inputs[INPUT_VOLATILITY][trial],
                                                    course->inputs[INPUT_STOCHASTICITY][trial]);
        course->estimate[trial] = kalman.value;
        course->details[KALMAN_UNCERTAINTY][trial] = kalman.uncertainty;
    }
    *(Kalman *)state = kalman;
}

Tracker kalman_tracker(const double *parameters) {
    return (Tracker){
        .state_size = sizeof(Kalman),
        .start = start,
        .learn = learn,
        .detail_count = KALMAN_UNCERTAINTY + 1,
        .parameter_count = KALMAN_PARAMETER_COUNT,
        .values = parameters,
    };
}
