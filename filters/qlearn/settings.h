/* What the user asks of qlearn, beyond the model's own options. */
#pragma once

#include "model/settings.h"
#include "qlearn/window.h"

typedef struct {
    const ModelSettings *model;
    const char *correct;
    Names priors;
    double beta_max;
    double reward_scale;

    int64_t folds;
    int64_t stages;
    int64_t window;
    int64_t resamples;
    int64_t seed;
    Names effects;
    int64_t draws;
    int64_t refit_every;
    WindowStart start;
    bool running;
    bool skips_evidence;
} QlearnSettings;

/* Whether the last of paper, none and cohort among the priors is cohort. */
bool settings_ask_for_cohort(const QlearnSettings *settings);
/* The number that --q0 gives, or NAN where it is fitted, fixed by --fix, or not given. */
double settings_first_value(const QlearnSettings *settings);

/* Gives the model its ranges, priors and fixed values. `rewards` spans zero and every outcome. It
 * is NULL to check the settings before any data. */
CHECKED bool settings_apply(const QlearnSettings *settings, const Interval *rewards, Model *model,
                            Error *err);
