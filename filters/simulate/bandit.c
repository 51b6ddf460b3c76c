#include "simulate/bandit.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static const double interval_seconds = 5;
static const double stimulus_seconds = 2;
static const double reward_seconds = 3;
static const double fastest_peck_seconds = 0.3;

BanditTrial bandit_play(const BanditTask *task, BanditLearner learner, double q[ARM_COUNT],
                        double time, gsl_rng *rng) {
    BanditTrial trial = {
        .learner = learner,
        .q = {q[ARM_PLUS], q[ARM_MINUS]},
        .plus_on_left = gsl_ran_bernoulli(rng, 0.5),
        .choice = NAN,
        .reward = NAN,
        .rpe = NAN,
        .iti_time = time,
        .stimulus_time = time + interval_seconds,
        .outcome_time = NAN,
        .end_time = time + interval_seconds + stimulus_seconds,
    };
    if (gsl_ran_bernoulli(rng, task->missed)) {
        return trial;
    }
    double p_plus = 1 / (1 + exp(learner.beta * (q[ARM_MINUS] - q[ARM_PLUS])));
    int arm = gsl_ran_bernoulli(rng, p_plus) ? ARM_PLUS : ARM_MINUS;
    trial.choice = arm;
    trial.reward = gsl_ran_bernoulli(rng, task->pay[arm]);
    trial.rpe = trial.reward - q[arm];
    q[arm] += (trial.rpe >= 0 ? learner.alpha_pos : learner.alpha_neg) * trial.rpe;

    double peck = trial.stimulus_time + gsl_ran_flat(rng, fastest_peck_seconds, stimulus_seconds);
    trial.outcome_time = peck;
    trial.end_time = peck + reward_seconds;
    return trial;
}

BanditLearner bandit_draw(bool one_rate, gsl_rng *rng) {
    double alpha_pos = gsl_ran_beta(rng, 1.1, 1.1);
    double alpha_neg = one_rate ? alpha_pos : gsl_ran_beta(rng, 1.1, 1.1);
    return (BanditLearner){alpha_pos, alpha_neg, gsl_ran_gamma(rng, 1.2, 5)};
}
