/* What the user asks of qlearn, and the model that this describes. */
#pragma once

#include "cli/options.h"
#include "learn/choice/window.h"

typedef struct {
    const char *choice;
    const char *reward;
    Names arms;
    Names missed;
    Names context;
    Names reset;
    const char *forced;
    Names unchosen;
    const char *correct;

    LearningRule rule;
    Names with;
    Numbers rates;
    const char *q0;
    Names fix;
    Names priors;
    double beta_max;
    double reward_scale;

    int64_t folds;
    int64_t stages;
    int64_t window;
    WindowStart start;
    int64_t resamples;
    int64_t seed;
    bool running;
    int64_t refit_every;
} ChoiceSettings;

typedef struct {
    ChoiceModel model;
    const char *name;                  /* such as "two-rate+stickiness" */
    bool reported[PARAMETER_COUNT];    /* has columns in the fits */
    bool from_cohort[PARAMETER_COUNT]; /* its prior is to be estimated */
    bool has_cohort_priors;
} Specification;

/* `rewards` spans zero and every outcome. It is NULL to check the settings before any data. */
CHECKED bool specify(const ChoiceSettings *settings, size_t arm_count, const Interval *rewards,
                     Specification *specification, Error *err);
