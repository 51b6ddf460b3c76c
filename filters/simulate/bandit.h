/* The pigeon task, a trial at a time. */
#pragma once

#include "model/agent.h"

enum { ARM_PLUS, ARM_MINUS, ARM_COUNT };

/* What is reported of the learner. Each is NAN where its model has no such thing. */
typedef struct {
    double alpha_pos;
    double alpha_neg;
    double beta;
} BanditLearner;

/* A model's agent, and where it keeps what is reported; NO_INDEX for what it lacks. */
typedef struct {
    Agent agent;
    double *fields;
    double arms[ARM_COUNT]; /* as fields */
    size_t alpha_pos;       /* among the parameters */
    size_t alpha_neg;
    size_t beta;
    size_t q[ARM_COUNT]; /* among the outputs */
    size_t rpe;
} Bird;

typedef struct {
    double pay[ARM_COUNT]; /* the probability of a reward */
    double missed;         /* the probability of no peck */
} BanditTask;

/* Times are seconds from the start of the session. Without a peck, the choice and what follows
 * from it are NAN. */
typedef struct {
    BanditLearner learner;
    double q[ARM_COUNT]; /* before the outcome */
    bool plus_on_left;
    double choice; /* ARM_PLUS or ARM_MINUS */
    double reward;
    double rpe;
    double iti_time;
    double stimulus_time;
    double outcome_time;
    double end_time;
} BanditTrial;

/* The model's arms are S+ and S-, in that order, and its one score is their choice. */
void bird_init(Bird *bird, const Model *model);
void bird_free(Bird *bird);
BanditLearner bird_describe(const Bird *bird, const Parameters *parameters);

/* The next trial, which starts at `time`. */
BanditTrial bandit_play(const BanditTask *task, Bird *bird, double time, gsl_rng *rng);
