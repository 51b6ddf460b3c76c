/* The expressions of derive and --where. derive(1) gives the grammar. */
#pragma once

#include "table/expression_parser.h"
#include "table/table.h"

typedef struct Expression Expression;

/* Binds names to the columns of `table`. Bad syntax is a usage error. */
CHECKED Expression *expression_compile(const char *text, const Table *table, Error *err);
const Script *expression_script(const Expression *expression);
/* Before the first batch: makes row(), cumsum() and the like run within each group of `by`. */
CHECKED bool expression_group(Expression *expression, const Table *table, const Names *by,
                              Error *err);
/* A new condition: the parts of this one, joined by `and`, that speak of axes alone. */
Expression *expression_part_on_axes(Expression *expression, const Table *table);
/* Writes a cell for each row. Batches of one stream are given in order. A table with axes has a
 * result for each cell of the expression's axes, so here and below, that is what a row means. */
CHECKED bool expression_evaluate(Expression *expression, const Table *table, Cell *results,
                                 Error *err);
/* The same into a column, which is along the expression's axes and holds cells or floats. */
CHECKED bool expression_store(Expression *expression, Table *table, size_t column, Error *err);
/* Flags the rows for which the expression is true: neither zero nor missing. */
CHECKED bool expression_test(Expression *expression, const Table *table, bool *flags, Error *err);
/* Keeps those rows. Of a block that is kept in part, the other cells become absent. */
CHECKED bool expression_select(Expression *expression, Table *table, Error *err);
/* After the last batch: warns of each label that it compares with, and that no row had. Accepts
 * NULL. */
void expression_report_labels(const Expression *expression, const char *option);
/* Accepts NULL. */
void expression_free(Expression *expression);
