/* Joined sessions number their trials anew. A table of the parts of trials, such as `power`, must
 * follow suit, or `trial` would mean one trial there and another in `trials`. */
#pragma once

#include "formats/catalogue.h"

/* Starts with the first two fields. */
typedef struct {
    const Catalogue *source;
    size_t trials_before; /* that source's */
    Dictionary places;    /* of its trials, by their own numbers; filled when first needed */
} Renumbering;

/* Whether it has `trial`, and columns that are or were axes. */
bool holds_parts_of_trials(const Table *table);
/* Moves the table's `trial` to `source_trial`, if `keeps_old`, and gives it the new numbers: those
 * that the source's own trials get. A trial that is not among them gets none.
 * Nothing is renumbered if the source has no trials, or several with one number. */
void renumber_trials(Renumbering *renumbering, Table *table, bool keeps_old);
