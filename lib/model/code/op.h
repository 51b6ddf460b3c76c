/* What a node of a graph can be. */
#pragma once

/* X(OP, the function of code/operations.h, its number of operands) */
#define EACH_OPERATION(X)                                                                          \
    X(OP_ADD, op_add, 2)                                                                           \
    X(OP_SUBTRACT, op_subtract, 2)                                                                 \
    X(OP_MULTIPLY, op_multiply, 2)                                                                 \
    X(OP_DIVIDE, op_divide, 2)                                                                     \
    X(OP_NEGATE, op_negate, 1)                                                                     \
    X(OP_HOLD, op_hold, 1) /* the same value, with a derivative of zero */                         \
    X(OP_MAGNITUDE, op_magnitude, 1)                                                               \
    X(OP_SQRT, op_sqrt, 1)                                                                         \
    X(OP_EXP, op_exp, 1)                                                                           \
    X(OP_DECAY, op_decay, 1)                                                                       \
    X(OP_LOG, op_log, 1)                                                                           \
    X(OP_SIN, op_sin, 1)                                                                           \
    X(OP_COS, op_cos, 1)                                                                           \
    X(OP_ATAN, op_atan, 1)                                                                         \
    X(OP_FLOOR, op_floor, 1)                                                                       \
    X(OP_LESS, op_less, 2)                                                                         \
    X(OP_AT_MOST, op_at_most, 2)                                                                   \
    X(OP_EQUAL, op_equal, 2)                                                                       \
    X(OP_BOTH, op_both, 2)                                                                         \
    X(OP_EITHER, op_either, 2)                                                                     \
    X(OP_OPPOSITE, op_opposite, 1)                                                                 \
    X(OP_SELECT, op_select, 3)

#define OPERATION_ENUMERATOR(op, function, count) op,
typedef enum {
    OP_PARAMETER,
    OP_GIVEN, /* a number that is the same for every trial, but is not written into the code */
    OP_STATE,
    OP_INPUT, /* a number of this trial */
    OP_CONSTANT,
    EACH_OPERATION(OPERATION_ENUMERATOR)
} Op;
enum { LEAF_KINDS = OP_CONSTANT };
