/* Rows of a table, read into the trials of each --by group. */
#pragma once

#include "model/model.h"
#include "model/trials.h"
#include "table/episodes.h"

typedef struct {
    size_t count;
    Trials *items;
    Interval rewards;  /* spans zero and every outcome so far */
    Episodes episodes; /* its `groups` are the subjects */

    const Model *model;
    const TaskDesign *design;
    size_t capacity;
    size_t forced_column;
    Groups contexts;           /* by subject and context */
    uint32_t *context_numbers; /* of each of those, within its subject */
    size_t context_capacity;
    double *member_fields; /* by set, then member */
} Subjects;

/* Borrows the model and the design. Released with subjects_free, even after a failure. */
CHECKED bool subjects_init(Subjects *subjects, const Model *model, const TaskDesign *design,
                           const Names *by, const Table *table, Error *err);
/* Appends a row to its subject's trials, and says which subject that is. Nothing else in the row
 * of a missed trial is read. */
CHECKED bool subjects_add_row(Subjects *subjects, const Table *table, size_t row, size_t *index,
                              Error *err);
/* The same for every row of a whole table. It refuses rewards that have one value and blanks. */
CHECKED bool subjects_read(Subjects *subjects, const Table *table, Error *err);
/* The arm that a cell names, or NO_INDEX where it marks a missed trial. */
CHECKED bool subjects_read_arm(const Subjects *subjects, const Table *table, size_t row,
                               size_t column, size_t *arm, Error *err);
void subjects_free(Subjects *subjects);
