/* --where, on a table that may have axes. What the condition says of the axes alone, such as
 * `lag >= 0`, shortens them. The rest drops whole rows, or marks cells as absent. */
#pragma once

#include "table/expression.h"
#include "table/regrid.h"

/* Starts as {0}. */
typedef struct {
    Expression *condition; /* NULL keeps everything */
    Expression *of_axes;   /* the part of it that speaks of the axes alone */
    bool cuts_axes;        /* rows come in through where_add_rows, and cannot be decoded in place */
    Regrid regrid;
} Where;

/* `table` has its columns and no rows. Its axes may be shortened. `text` may be NULL. */
CHECKED bool where_start(Where *where, const char *text, const Names *by, Table *table, Error *err);
/* Adds the rows of `whole`, which has the axes that the table had at first. */
void where_add_rows(Where *where, const Table *whole, Table *table);
/* Keeps the rows, and the cells of blocks, for which the condition holds. */
CHECKED bool where_select(Where *where, Table *table, Error *err);
/* At the end: warns of labels that the condition sought and never met. */
void where_report(const Where *where);
void where_free(Where *where);
