/* Which model the simulated birds follow, and which parameters they have at each trial. */
#pragma once

#include "simulate/player.h"
#include "simulate/stages.h"

typedef enum { DRAW_NONE, DRAW_ONE_RATE, DRAW_TWO_RATE } Draw;

typedef struct {
    /* Each is one value, or those of the first and last trial. */
    Numbers alpha_pos;
    Numbers alpha_neg;
    Numbers beta;
    double q0;
    Draw draw;
    const char *fits_path;

    ModelSettings settings;
    Player player;
    FittedStages stages;
} LearnerPlan;

/* Checks the options, reads the fits if there are any, and makes the model. */
CHECKED bool learner_plan_prepare(LearnerPlan *plan, Error *err);

/* `drawn` is the run's draw from the priors, and `trial` counts from 0. */
void learner_plan_at(const LearnerPlan *plan, const Parameters *drawn, size_t trial,
                     size_t trial_count, Parameters *parameters);
