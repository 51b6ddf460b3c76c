/* A second table that a filter reads from its `side` step. */
#pragma once

#include "stream/stage.h"

/* Starts as {.name = NAME}. */
typedef struct {
    const char *name;
    Table table; /* the rows so far */
    bool ended;
} SideTable;

bool side_table_owns(const SideTable *side, const Frame *frame);
/* Takes a frame that it owns. */
CHECKED bool side_table_take(SideTable *side, const Stage *stage, const Frame *frame, Error *err);
/* At the end of the input: fails if the table never came. `option` is the one that named it. */
CHECKED bool side_table_require(const SideTable *side, const Stage *stage, const char *option,
                                Error *err);
