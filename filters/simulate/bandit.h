/* The pigeon task, played by a two-rate learner. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdbool.h>

enum { ARM_PLUS, ARM_MINUS, ARM_COUNT };

typedef struct {
    double alpha_pos;
    double alpha_neg;
    double beta;
} BanditLearner;

typedef struct {
    double pay[ARM_COUNT]; /* the probability of a reward */
    double missed;         /* the probability of no peck */
    double q0;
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

/* The next trial, which starts at `time`. `q` holds the learner's values and is updated. */
BanditTrial bandit_play(const BanditTask *task, BanditLearner learner, double q[ARM_COUNT],
                        double time, gsl_rng *rng);

/* A learner from the priors of the pigeon study. */
BanditLearner bandit_draw(bool one_rate, gsl_rng *rng);
