/* Expressions, with their sets and indices, as nodes of a graph. */
#pragma once

#include "model/language/scope.h"

/* With each set standing for the member that the scope has bound it to. */
Value term_value(Scope *scope, const Term *term);

/* Adds the sets that a term names, outside any sum, and that the shape lacks. */
void term_add_sets(Scope *scope, const Term *term, Shape *shape);
/* The set that a term merely names, or NO_INDEX. */
size_t term_set(const Scope *scope, const Term *term);
bool term_calls(const Term *term, const char *function);

/* The entries that a name with its indices may stand for, each with the truth that it does. */
typedef struct {
    size_t count;
    size_t *entries;
    Node *truths;
    Node missing; /* it stands for none */
} Candidates;

Candidates term_select(Scope *scope, const Term *term, const Symbol *symbol);
void candidates_free(Candidates *selection);
