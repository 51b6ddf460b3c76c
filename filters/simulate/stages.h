/* One subject's parameters through time: a single set, or one for each of qlearn's stages. */
#pragma once

#include "model/model.h"

typedef struct {
    double centre; /* a trial number */
    Parameters parameters;
} FittedStage;

/* Starts as {0}. */
typedef struct {
    FittedStage *items;
    size_t count;
    size_t capacity;
} FittedStages;

/* Adds a row of a table of fits, which must follow those already there. */
CHECKED bool stages_add(FittedStages *stages, const Model *model, const Table *fits, size_t row,
                        Error *err);
void stages_free(FittedStages *stages);

/* As qlearn does for its trial-wise values: the stage whose centre is nearest. `trial` is from 0.
 */
const Parameters *stages_at(const FittedStages *stages, size_t trial);
