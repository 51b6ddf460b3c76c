/* Turns a model's statements into its code. */
#pragma once

#include "model/model.h"

/* Fills in a model that has its text and an empty Code. `table` may be NULL. */
CHECKED bool model_translate(Model *model, const TaskDesign *design, const Table *table,
                             Error *err);
