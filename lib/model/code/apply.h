/* Does one operation of a graph, for the interpreter and for folding constants. */
#pragma once

#include "model/code/op.h"
#include "model/code/operations.h"

#include <stddef.h>

#define OPERANDS_1 a[v]
#define OPERANDS_2 a[v], b[v]
#define OPERANDS_3 a[v], b[v], c[v]
#define APPLY_CASE(op, function, operand_count)                                                    \
    case op:                                                                                       \
        _Pragma("GCC unroll 4") for (size_t v = 0; v < count; v++) {                               \
            result[v] = function(OPERANDS_##operand_count);                                        \
        }                                                                                          \
        break;

/* Each array has `count` vectors. */
/* NOLINTNEXTLINE(readability-function-cognitive-complexity): one loop, repeated by a macro */
OPERATION void op_apply(Op op, const Real *a, const Real *b, const Real *c, Real *result,
                        size_t count) {
    switch (op) {
        EACH_OPERATION(APPLY_CASE)
    default:
        break;
    }
}
