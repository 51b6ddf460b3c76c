/* Arithmetic without branches or loops. Each node is one operation on earlier nodes, and nodes
 * that would be alike are one node. */
#pragma once

#include "base/dictionary.h"
#include "model/code/op.h"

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
