/* Which parameters the simulated learner has at each trial. */
#pragma once

#include "cli/options.h"
#include "simulate/bandit.h"

typedef enum { DRAW_NONE, DRAW_ONE_RATE, DRAW_TWO_RATE } Draw;

typedef struct {
    double centre; /* a trial number */
    BanditLearner learner;
} FittedStage;

typedef struct {
    /* Each is one value, or those of the first and last trial. */
    Numbers alpha_pos;
    Numbers alpha_neg;
    Numbers beta;
    Draw draw;
    const char *fits_path;

    size_t stage_count;
    FittedStage *stages;
} LearnerPlan;

/* Checks the options, and reads the fits if there are any. */
CHECKED bool learner_plan_prepare(LearnerPlan *plan, Error *err);

/* `drawn` is the run's draw from the priors, and `trial` counts from 0. */
BanditLearner learner_plan_at(const LearnerPlan *plan, BanditLearner drawn, size_t trial,
                              size_t trial_count);
