/* A model takes each subject's place in the user's own table of trials. */
#pragma once

#include "simulate/parameter_source.h"
#include "simulate/player.h"
#include "simulate/rules.h"
#include "stream/stage.h"

/* The options fill in the first part, and the rest starts as zero. */
typedef struct {
    const char *path;
    Names by;
    const char *correct;
    int64_t runs;
    int64_t seed;
    RuleSettings rule_settings;
    ParameterSource source;

    Table task;
    Player player;
    Subjects subjects;
    Rules rules;
} TaskSimulation;

CHECKED bool task_simulation_prepare(TaskSimulation *simulation, const ModelSettings *settings,
                                     Error *err);
/* Writes the tables `trials` and `truth`. */
CHECKED bool task_simulation_run(TaskSimulation *simulation, Stage *stage, Error *err);
void task_simulation_free(TaskSimulation *simulation);
