/* An expression's text, turned into the steps of a stack machine. */
#pragma once

#include "table/expression_operations.h"
#include "table/table.h"

typedef enum { STEP_CONSTANT, STEP_COLUMN, STEP_OPERATION } StepKind;

typedef struct {
    StepKind kind;
    size_t slot; /* where on the stack its operands begin, and its result goes */
    Cell constant;
    size_t column;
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
