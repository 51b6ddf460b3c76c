/* --long NAME=COLS: stacks columns into one. Their names become a new, last axis, `variable`. */
#pragma once

#include "stream/stage.h"

/* Starts as {0}. */
typedef struct {
    size_t depth;       /* the columns in each stack */
    size_t first_stack; /* among the columns of `rows`; those before it are not stacked */
    size_t *sources;    /* for each of those, and then `depth` for each stack */
    size_t stack_count;
    Table rows;
} Stack;

CHECKED bool stack_start(Stack *stack, const Stage *stage, const Names *requests,
                         const Table *table, Error *err);
/* Replaces `rows`. */
void stack_rows(Stack *stack, const Table *table);
void stack_free(Stack *stack);
