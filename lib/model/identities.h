/* Catches a forgotten --by: a column such as `subject` that changes within what is being taken for
 * one learner. */
#pragma once

#include "model/model.h"
#include "table/episodes.h"

typedef struct {
    size_t column_count;
    size_t *columns;
    bool is_grouped;
    Cell *latest; /* by group, then column */
    size_t group_count;
    size_t capacity;
} Identities;

/* Watches the columns with such names that neither the options nor the model account for. */
Identities identities_of(const Model *model, const TaskDesign *design, const Names *by,
                         const Table *table);
CHECKED bool identities_check(Identities *identities, const Table *table, size_t row,
                              EpisodeStep step, Error *err);
void identities_free(Identities *identities);
