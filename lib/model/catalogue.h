/* Finds a model's text: among the files of models/, which are built in, or in a user's file. */
#pragma once

#include "cli/option.h"
#include "model/text.h"

#define DRIFT_MODEL "internal/drift" /* that of qlearn's drift test */

/* The options that pick a model. */
typedef struct {
    const char *model; /* a shipped model's name, or a file */
    Names with;
    const char *q0; /* a number or "fit"; NULL leaves it as the model has it */
    Numbers rates;  /* of Hetlearn's sublearners; none leaves them */
} ModelRecipe;

CHECKED bool model_text_load(ModelText *text, const ModelRecipe *recipe, Error *err);
/* Applies all of the recipe but its `model` to a text that is already loaded. */
CHECKED bool model_text_extend(ModelText *text, const ModelRecipe *recipe, Error *err);
/* The habit that has this parameter, such as "forgetting" for "decay", or NULL. */
const char *habit_with_parameter(const char *parameter);
/* Both are lists for people to read. */
const char *shipped_model_names(void);
const char *shipped_habit_names(void);
