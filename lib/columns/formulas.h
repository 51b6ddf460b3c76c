/* The NAME=EXPR operands of derive and trials. */
#pragma once

#include "table/expression.h"

typedef struct {
    const char *name;
    const char *text;
    Expression *expression; /* once it is compiled */
    size_t column;          /* that it fills */
} Formula;

/* Starts as {0}. */
typedef struct {
    size_t count;
    Formula *items;
} Formulas;

CHECKED bool formulas_split(Formulas *formulas, const Names *operands, Error *err);
/* After the last row: warns of each label that a formula looks for, and that no row had. */
void formulas_report_labels(const Formulas *formulas);
void formulas_free(Formulas *formulas);

/* An expression whose running functions keep to the groups of `by`. */
CHECKED Expression *formula_compile(const char *text, const Table *table, const Names *by,
                                    Error *err);
