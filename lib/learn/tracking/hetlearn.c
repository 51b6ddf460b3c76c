/* Each trial depends on the one before, but each vote only on its own trial. So learning runs with
 * a sublearner in each vector lane, four trials are transposed, and voting has a trial in each. */
#include "learn/tracking/hetlearn.h"

#include "base/scalar.h"
#include "learn/tracking/saturate.h"

/* Four sublearners. Those past the last rate are padding, and never vote. */
typedef struct {
    Doubles rates;
    Doubles values; /* halved, as the rewards are, so that no difference overflows */
    Doubles errors;
} Quartet;

typedef struct {
    bool rewarded; /* since the start */
    _Alignas(sizeof(Doubles)) Quartet quartets[];
} Hetlearn;

/* One sublearner after each of four trials. */
typedef struct {
    Doubles values;
    Doubles errors;
} SublearnerState;

static void start(const Tracker *tracker, void *state, const Course *course, size_t trial) {
    Hetlearn *hetlearn = state;
    hetlearn->rewarded = false;
    for (size_t i = 0; i < tracker->detail_count; i++) {
        Quartet *quartet = &hetlearn->quartets[i / DOUBLE_LANES];
        quartet->rates[i % DOUBLE_LANES] = tracker->values[i];
        quartet->values = doubles_of(course->inputs[INPUT_START][trial] / 2);
    }
}

VECTOR_INLINE Doubles lane_of(const Doubles *rows, size_t lane) {
    return (Doubles){rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]};
}

/* d = r - v      e = (1 - tau) e + tau d^2      v += a d
 * A `tau` of 1 takes the error whole, as is done with the first. */
VECTOR_INLINE void learn_once(Quartet *quartet, double tau, double reward) {
    const Doubles difference = reward - quartet->values;
    quartet->errors =
        (1 - tau) * quartet->errors + tau * bounded_variances(difference * difference);
    quartet->values += quartet->rates * difference;
}

/* Learns from `count` rewards, of at most four. The first error is weighted by `first_tau`. */
VECTOR_INLINE void learn_quartet(Quartet *quartet, const double *rewards, size_t count,
                                 double first_tau, double tau, SublearnerState *histories) {
    Quartet now = *quartet;
    Doubles values[DOUBLE_LANES];
    Doubles errors[DOUBLE_LANES];
#pragma GCC unroll DOUBLE_LANES
    for (size_t i = 0; i < DOUBLE_LANES; i++) {
        if (i < count) {
            learn_once(&now, i == 0 ? first_tau : tau, rewards[i] / 2);
        }
        values[i] = now.values;
        errors[i] = now.errors;
    }
    *quartet = now;
#pragma GCC unroll DOUBLE_LANES
    for (size_t i = 0; i < DOUBLE_LANES; i++) {
        histories[i] = (SublearnerState){lane_of(values, i), lane_of(errors, i)};
    }
}

VECTOR_INLINE void weigh_by_accuracy(const SublearnerState *histories, size_t count,
                                     Doubles *weights) {
    Doubles total = {0};
    for (size_t i = 0; i < count; i++) {
        weights[i] = 1 / histories[i].errors;
        total += weights[i];
    }
    const Doubles scale = 1 / total;
    for (size_t i = 0; i < count; i++) {
        weights[i] *= scale;
    }
}

VECTOR_INLINE void weigh_best_alone(const SublearnerState *histories, size_t count,
                                    Doubles *weights) {
    Doubles least = histories[0].errors;
    for (size_t i = 1; i < count; i++) {
        least = doubles_min(least, histories[i].errors);
    }
    Doubles unclaimed = doubles_of(1);
    for (size_t i = 0; i < count; i++) {
        weights[i] = doubles_select(histories[i].errors == least, unclaimed, doubles_of(0));
        unclaimed -= weights[i];
    }
}

VECTOR_INLINE void learn(const Tracker *tracker, Readout readout, Hetlearn *hetlearn,
                         const Course *course, size_t from, size_t to) {
    const size_t count = tracker->detail_count;
    const double tau = tracker->values[count];
    SublearnerState histories[MAX_SUBLEARNERS];
    Doubles weights[MAX_SUBLEARNERS];
    for (size_t trial = from; trial < to; trial += DOUBLE_LANES) {
        const size_t trials = size_min(to - trial, DOUBLE_LANES);
        /* The first error is taken whole. All start at one value, so it is also their mean. */
        for (size_t i = 0; i < count; i += DOUBLE_LANES) {
            learn_quartet(&hetlearn->quartets[i / DOUBLE_LANES],
                          &course->inputs[INPUT_REWARD][trial], trials,
                          hetlearn->rewarded ? tau : 1, tau, &histories[i]);
        }
        hetlearn->rewarded = true;
        if (readout == READOUT_VOTE) {
            weigh_by_accuracy(histories, count, weights);
        } else {
            weigh_best_alone(histories, count, weights);
        }
        Doubles estimates = {0};
        Doubles rates = {0};
        for (size_t i = 0; i < count; i++) {
            estimates += weights[i] * histories[i].values;
            rates += weights[i] * tracker->values[i];
            doubles_store(&course->details[i][trial], weights[i], trials);
        }
        doubles_store(&course->estimate[trial], bounded(2 * estimates, -DBL_MAX, DBL_MAX), trials);
        doubles_store(&course->learning_rate[trial], rates, trials);
    }
}

VECTORISED static void learn_by_vote(const Tracker *tracker, void *state, const Course *course,
                                     size_t from, size_t to) {
    learn(tracker, READOUT_VOTE, state, course, from, to);
}

VECTORISED static void learn_by_best(const Tracker *tracker, void *state, const Course *course,
                                     size_t from, size_t to) {
    learn(tracker, READOUT_BEST, state, course, from, to);
}

Tracker hetlearn_tracker(const double *rates_and_tau, size_t rate_count, Readout readout) {
    _Static_assert(MAX_SUBLEARNERS % DOUBLE_LANES == 0, "the padding needs room too");
    return (Tracker){
        .state_size = sizeof(Hetlearn) + vectors_for(rate_count) * sizeof(Quartet),
        .start = start,
        .learn = readout == READOUT_VOTE ? learn_by_vote : learn_by_best,
        .detail_count = rate_count,
        .parameter_count = rate_count + 1,
        .values = rates_and_tau,
    };
}
