/* The two values of a column that a contrast is between: named by the user, or the only two. */
#pragma once

#include "table/case_watch.h"
#include "table/table.h"

enum { LEVEL_A, LEVEL_B, LEVEL_COUNT };

typedef struct {
    const char *name;
    size_t column;
    bool named;
    Cell cells[LEVEL_COUNT]; /* missing until known */
    bool seen[LEVEL_COUNT];
    Names others; /* a few of the other values, for messages */
    CaseWatch cases;
} Levels;

/* `named` has two items or none. */
CHECKED bool levels_init(Levels *levels, const Table *table, const char *column, const Names *named,
                         Error *err);
/* Sets `level` to LEVEL_COUNT for a row of neither level. */
CHECKED bool levels_of_row(Levels *levels, const Table *table, size_t row, size_t *level,
                           Error *err);
/* After the last row: refuses, or warns of, a level that never occurred. */
CHECKED bool levels_finish(const Levels *levels, Error *err);
void levels_free(Levels *levels);
