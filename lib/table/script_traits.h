/* What an expression's steps tell of its result, before any row is read. */
#pragma once

#include "table/expression_parser.h"

/* Whether it has a function such as cumsum(), whose result depends on other rows. */
bool script_recalls_rows(const Script *script);
/* The unit that the result plainly inherits from a column, or "". */
const char *script_unit(const Script *script, const Table *table);
/* The axes along which the result varies. */
AxisSet script_along(const Script *script, const Table *table);
/* Whether the result is a number made from columns of floats alone, and so is no more precise. */
bool script_is_float(const Script *script, const Table *table);
/* Whether it has only smooth operations, and spells out no label. */
bool script_is_smooth(const Script *script);
/* Whether the result depends on nothing but the same row's cells in the flagged columns. */
bool script_reads_only(const Script *script, const bool *columns);
/* Marks a column of results with the spellings of the columns whose values they copy. */
void script_pass_spellings(const Script *script, const Table *table, Column *result);
/* Whether every column that these steps read is stored so. */
bool columns_stored_as(const Step *steps, size_t count, const Table *table, Storage storage);
