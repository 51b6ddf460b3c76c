/* An expression's text, turned into the steps of a stack machine. */
#pragma once

#include "table/expression_operations.h"
#include "table/table.h"

typedef enum {
    STEP_CONSTANT,
    STEP_COLUMN,
    STEP_OPERATION,
    /* Only from expression_parse_unbound: */
    STEP_NAME, /* its operands are the indices of NAME[I, J] */
    STEP_CALL,
} StepKind;

typedef struct {
    StepKind kind;
    size_t slot; /* where on the stack its operands begin, and its result goes */
    Cell constant;
    size_t column;
    const char *name; /* interned */
    const Operation *operation;
    size_t operand_count;
} Step;

/* Starts as {0}. The caller frees `steps`, after a failure too. */
typedef struct {
    Step *steps;
    size_t step_count;
    size_t capacity;
    size_t slot_count;
} Script;

CHECKED bool expression_parse(const char *text, const Table *table, Script *script, Error *err);

typedef enum { PART_OPERAND, PART_WHOLE } ExpressionPart;

/* For a language that gives names and functions its own meanings. Reads what `text` begins with,
 * and moves it past that. */
CHECKED bool expression_parse_unbound(const char **text, ExpressionPart part, Script *script,
                                      Error *err);
/* Whether the word is one such as pi or NA. */
bool expression_constant(const char *word, Cell *value);
