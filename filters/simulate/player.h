/* The model that plays a task, and where its parameters come from. */
#pragma once

#include "model/agent.h"
#include "model/settings.h"

/* Starts as {0}, and is released with player_free, after a failure too. */
typedef struct {
    ModelText text;
    Model *model;
} Player;

/* Loads the text. A table of fits or of draws, unless empty, adds the extras that it was fitted
 * with, and names the model unless the settings do. */
CHECKED bool player_load(Player *player, const ModelSettings *settings, const Table *fitted,
                         Error *err);
void player_free(Player *player);

/* Each parameter that is not fixed, from its prior, once priors_can_be_drawn has agreed. */
Parameters parameters_from_priors(const Model *model, gsl_rng *rng);
CHECKED bool priors_can_be_drawn(const Model *model, Error *err);
/* Each parameter that is not fixed, from the column of its name. */
CHECKED bool parameters_from_row(const Model *model, const Table *table, size_t row,
                                 Parameters *parameters, Error *err);
