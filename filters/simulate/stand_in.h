/* A model takes each subject's place in the user's own table of trials. */
#pragma once

#include "simulate/cast.h"
#include "simulate/player.h"
#include "simulate/rules.h"
#include "stream/stage.h"

/* The options fill in the first part, and the rest starts as zero. */
typedef struct {
    const char *path;
    Names by;
    int64_t runs;
    int64_t seed;
    RuleSettings rule_settings;
    Cast cast;

    Table task;
    Player player;
    Subjects subjects;
    Rules rules;
} StandIn;

CHECKED bool stand_in_prepare(StandIn *stand_in, const ModelSettings *settings, Error *err);
/* Writes the tables `trials` and `truth`. */
CHECKED bool stand_in_run(StandIn *stand_in, Stage *stage, Error *err);
void stand_in_free(StandIn *stand_in);
