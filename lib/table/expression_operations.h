/* The operators and functions of expressions. Each works on a short run of rows at a time. */
#pragma once

#include "table/cell.h"

/* Few enough rows that all the operands of an expression stay in the first-level cache. */
enum { RUN_ROWS = 256 };
enum { MAX_RECALLED_ROWS = 1000000 };
typedef Cell Run[RUN_ROWS];

/* What a function remembers of a group's earlier rows. Starts as {0}. */
typedef struct {
    Cell value;
    size_t count;
    Cell *history; /* owned: for previous(x, n), a ring of the latest n values */
} Recall;

/* The result replaces the first operand, whose place exists even when there are no operands. */
typedef struct {
    Run *operands;
    size_t operand_count;
    size_t row_count;
    const size_t *groups; /* of each row */
    Recall *recalls;      /* of each group */
    bool is_rounded;      /* the end result is a float, which an error of 1e-13 here cannot spoil */
} Call;

typedef enum {
    TAKES_NUMBERS,
    TAKES_WHOLE_NUMBERS,
    TAKES_CONDITION, /* a number, and then cells of any kind */
    TAKES_CELL_AND_NUMBER,
    TAKES_CELLS,
} Takes;

typedef struct {
    const char *name;
    size_t fewest; /* operands */
    size_t most;
    void (*apply)(const Call *call);
    Takes takes;
    bool tests_equality; /* of its first operand with each of the others */
    bool recalls;
    bool is_smooth;  /* it has no steps, at which a slight error would become a large one */
    bool keeps_unit; /* of its first operand */
} Operation;

/* Both are NULL for an unknown name. The operator that changes a sign is "negation". */
const Operation *operator_named(const char *name);
const Operation *function_named(const char *name);
/* Whether that operand, from 0, can be the result as it is. */
bool operation_passes_on(const Operation *operation, size_t operand);
