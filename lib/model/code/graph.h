/* Arithmetic without branches or loops. Each node is one operation on earlier nodes, and nodes
 * that would be alike are one node. */
#pragma once

#include "base/dictionary.h"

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

typedef uint32_t Node;
enum { NODE_ZERO, NODE_ONE, NODE_TRUE, NODE_FALSE = NODE_ZERO }; /* in every graph */
enum { MAX_NODES = 1 << 20 };

typedef struct {
    Op op;
    Node operands[3]; /* a leaf has its index here */
    double constant;
} Instruction;

typedef struct {
    size_t count;
    Instruction *instructions;
    uint8_t *leaves; /* for each node, a bit for each kind of leaf that it comes from */
    size_t capacity;
    Dictionary known;
    bool overflowed; /* past MAX_NODES, after which its nodes mean nothing */
} Graph;

typedef struct {
    size_t count;
    size_t capacity;
    Node *items;
} Nodes;

Graph graph_new(void);
void graph_free(Graph *graph);

size_t op_operand_count(Op op);
const char *op_function(Op op);

Node graph_constant(Graph *graph, double value);
Node graph_leaf(Graph *graph, Op kind, size_t index);
/* These give a simpler node where there plainly is one. They take 0 x to be 0. */
Node graph_unary(Graph *graph, Op op, Node a);
Node graph_binary(Graph *graph, Op op, Node a, Node b);
Node graph_select(Graph *graph, Node truth, Node yes, Node no);

/* Whether it depends on a parameter or a state, and so cannot be worked out from the data. */
bool graph_is_learned(const Graph *graph, Node node);

void nodes_add(Nodes *nodes, Node node);
void nodes_add_all(Nodes *nodes, const Nodes *more);
void nodes_free(Nodes *nodes);
