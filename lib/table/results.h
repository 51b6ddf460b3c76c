/* A result table: the grouping columns, and then named fields. */
#pragma once

#include "table/groups.h"

enum { MAX_FIELDS = 40 };

typedef struct {
    const char *name;
    Cell cell;
} Field;

/* One row's fields, up to the first without a name. */
typedef struct {
    Field items[MAX_FIELDS];
} Fields;

/* Refuses a name that the result has already, as a grouping column or otherwise. */
CHECKED bool results_add_column(Table *result, const char *name, const char *unit, Error *err);
/* Adds a column for each field, whose cells do not matter. */
CHECKED bool results_add_columns(Table *result, const Fields *fields, Error *err);
void results_add_row(Table *result, const Groups *groups, size_t group, const Fields *fields);
