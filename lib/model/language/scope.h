/* What the names of a model's text mean, while the text is turned into a graph. */
#pragma once

#include "model/code/code.h"
#include "model/model.h"

enum { MAX_SETS = 32, MAX_INDICES = 4, MAX_ENTRIES = 1 << 14, MAX_TRIAL_FIELDS = 256 };

/* Missing is kept apart from the number, so that it can be worked out from the data, and so that
 * no derivative meets a NaN. */
typedef struct {
    Node number;
    Node missing; /* a truth */
    bool is_known;
    Cell cell; /* what it is known to be: a label, or a set's member */
} Value;

typedef enum {
    SYMBOL_SET,
    SYMBOL_FIXED, /* a column, constant, parameter or derived value */
    SYMBOL_STATE,
    SYMBOL_VALUE, /* of this trial */
} SymbolKind;

/* The indices of an array. Its entries are in order, with the last index changing fastest. */
typedef struct {
    size_t count;
    size_t sets[MAX_INDICES];
    size_t size;
} Shape;

typedef struct {
    const char *name;
    SymbolKind kind;
    size_t set;   /* the one that a SYMBOL_SET names */
    size_t field; /* of a column; otherwise NO_INDEX */
    Shape shape;
    Value *entries; /* a set's are its members */
    bool is_shown;  /* becomes columns */
} Symbol;

/* Once a mistake is found, the functions that take a scope do little, and their results mean
 * nothing. So callers need ask only at the end of a statement. */
typedef struct {
    Model *model;
    const TaskDesign *design;
    const Table *table; /* may be NULL */
    Graph *graph;
    Dictionary numbers; /* the names that the text computes with */

    Dictionary names;
    Symbol **symbols;
    size_t symbol_capacity;
    size_t field_capacity;
    Value *members[MAX_SETS];
    const char *index_columns[MAX_SETS]; /* for a set that was made to index a state */
    size_t bound[MAX_SETS];              /* the member that each set stands for now, or NO_INDEX */
    size_t work;

    bool failed;
    Error *err;
} Scope;

void scope_free(Scope *scope);
void scope_fail(Scope *scope, const char *format, ...) PRINTF_LIKE(2);
/* Counts work against the limit on a model's size. False once anything has failed. */
bool scope_spend(Scope *scope, size_t work);

/* Whether the text needs this name to be a number. */
bool scope_computes_with(const Scope *scope, const char *name);
/* NULL if nothing has defined it yet. */
Symbol *scope_find(const Scope *scope, const char *name);
/* Gives the name a new meaning, with entries that are all zero. */
Symbol *scope_define(Scope *scope, const char *name, SymbolKind kind, Shape shape);
/* As scope_find, but a new name is taken for a built-in value or a column. NULL is a failure. */
Symbol *scope_resolve(Scope *scope, const char *name);
/* The built-in outcome[arm]. */
Symbol *scope_outcomes(Scope *scope);

Value scope_given(Scope *scope, double value);
Value scope_cell(Scope *scope, Cell cell);
/* Copies the members, and returns the set's index. */
size_t scope_add_set(Scope *scope, Set set);

#define NO_SHAPE ((Shape){.size = 1})
void shape_add(Scope *scope, Shape *shape, size_t set);
/* Makes each set of the shape stand for its member in that entry, or with NO_INDEX for none. */
void shape_bind(Scope *scope, const Shape *shape, size_t entry);
/* Such as q_S+, for an entry of q. */
const char *symbol_entry_name(const Scope *scope, const Symbol *symbol, size_t entry);
