/* A tracker follows one drifting quantity from noisy rewards. Hetlearn and its rivals stand behind
 * this interface, so that one piece of code runs them and one fits them. */
#pragma once

#include "base/simd.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    INPUT_REWARD,
    INPUT_START,         /* the first prediction, read at the start of an episode */
    INPUT_VOLATILITY,    /* the variance of the world's step into this trial */
    INPUT_STOCHASTICITY, /* the variance of the reward around the world's state */
    INPUT_REPORT,        /* the subject's own prediction, made before the reward */
    INPUT_COUNT,
} CourseInput;

/* Arrays with an element for each trial. An input is finite or NAN, and is NULL when not used. */
typedef struct {
    const double *inputs[INPUT_COUNT];
    double *prediction; /* before the reward */
    double *estimate;   /* after it */
    double *learning_rate;
    double *const *details; /* the tracker's own outputs */
} Course;

typedef enum {
    PARAMETER_FRACTION, /* from 0 to 1 */
    PARAMETER_RATE,     /* the same, in rising order with the rates next to it */
    PARAMETER_SIZE,     /* from 0 upward */
} TrackerParameterKind;

typedef struct {
    const char *name;
    TrackerParameterKind kind;
    bool held; /* a fit leaves it alone */
} TrackerParameter;

typedef struct Tracker Tracker;
struct Tracker {
    size_t state_size;
    /* The state is zeroed before the first start, and is left as it was before later ones. */
    void (*start)(const Tracker *tracker, void *state, const Course *course, size_t trial);
    /* Learns from trials that all have a reward, and writes all outputs but the prediction. */
    void (*learn)(const Tracker *tracker, void *state, const Course *course, size_t from,
                  size_t to);

    size_t detail_count;
    size_t parameter_count;
    const double *values; /* of the parameters */
    size_t particle_count;
    uint64_t seed;
    uint64_t branch; /* of the seed */
};

/* One learner's memory. */
typedef struct {
    bool started; /* clearing this begins a new episode */
    double estimate;
    _Alignas(sizeof(Doubles)) unsigned char state[];
} TrackerState;

/* Released with free. */
TrackerState *tracker_state_new(const Tracker *tracker);

/* Takes the trials from `from` up to `to`. One without a reward leaves the state alone, and gets
 * only a prediction and an estimate; those are NAN until a trial has given the first prediction. */
void tracker_follow(TrackerState *learner, const Tracker *tracker, const Course *course,
                    size_t from, size_t to);
