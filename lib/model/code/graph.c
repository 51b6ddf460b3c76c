#include "model/code/graph.h"

#include "base/memory.h"
#include "model/code/apply.h"

#include <math.h>

#define NO_NODE UINT32_MAX
#define OPERATION_ROW(op, function, count) [op] = {#function, count},

static const struct {
    const char *function;
    size_t operand_count;
} operations[] = {EACH_OPERATION(OPERATION_ROW)};

size_t op_operand_count(Op op) {
    return operations[op].operand_count;
}

const char *op_function(Op op) {
    return operations[op].function;
}

static Node intern_instruction(Graph *graph, Instruction instruction) {
    _Static_assert(sizeof instruction == 24, "an instruction is its own key, so it has no padding");
    if (graph->count == MAX_NODES) {
        graph->overflowed = true;
        return NODE_ZERO;
    }
    const size_t node = dictionary_add(&graph->known, &instruction, sizeof instruction);
    if (node < graph->count) {
        return (Node)node;
    }
    if (graph->count++ == graph->capacity) {
        RESERVE(graph->instructions, graph->capacity, graph->count);
        RESIZE(graph->leaves, graph->capacity);
    }
    graph->instructions[node] = instruction;
    graph->leaves[node] = (uint8_t)(instruction.op < OP_CONSTANT ? 1U << instruction.op : 0);
    for (size_t i = 0; i < op_operand_count(instruction.op); i++) {
        graph->leaves[node] |= graph->leaves[instruction.operands[i]];
    }
    return (Node)node;
}

Node graph_constant(Graph *graph, double value) {
    return intern_instruction(graph,
                              (Instruction){OP_CONSTANT, .constant = value == 0 ? 0 : value});
}

Node graph_leaf(Graph *graph, Op kind, size_t index) {
    return intern_instruction(graph, (Instruction){kind, {(Node)index}, 0});
}

Graph graph_new(void) {
    Graph graph = {0};
    graph_constant(&graph, 0);
    graph_constant(&graph, 1);
    graph_constant(&graph, op_opposite(real_of(0))[0]);
    return graph;
}

void graph_free(Graph *graph) {
    free(graph->instructions);
    free(graph->leaves);
    dictionary_free(&graph->known);
}

bool graph_is_learned(const Graph *graph, Node node) {
    return graph->leaves[node] & (1U << OP_PARAMETER | 1U << OP_STATE);
}

static Node operate(Graph *graph, Op op, Node a, Node b, Node c) {
    if (graph->leaves[a] | graph->leaves[b] | graph->leaves[c]) {
        return intern_instruction(graph, (Instruction){op, {a, b, c}, 0});
    }
    Real values[3] = {0};
    values[0][0] = graph->instructions[a].constant;
    values[1][0] = graph->instructions[b].constant;
    op_apply(op, &values[0], &values[1], &values[1], &values[2], 1);
    const double value = values[2][0];
    /* Any NaN could have the bits of a truth. */
    return graph_constant(graph, isnan(value) && op < OP_LESS ? NAN : value);
}

Node graph_unary(Graph *graph, Op op, Node a) {
    const Instruction inner = graph->instructions[a];
    if (inner.op == op && (op == OP_NEGATE || op == OP_OPPOSITE)) {
        return inner.operands[0];
    }
    return operate(graph, op, a, 0, 0);
}

/* These give NO_NODE where they know nothing simpler. */
static Node simpler_sum(Graph *graph, Op op, Node a, Node b) {
    if (b == NODE_ZERO) {
        return a;
    }
    if (a == NODE_ZERO) {
        return op == OP_ADD ? b : graph_unary(graph, OP_NEGATE, b);
    }
    if (graph->instructions[b].op == OP_NEGATE) {
        const Node negated = graph->instructions[b].operands[0];
        return graph_binary(graph, op == OP_ADD ? OP_SUBTRACT : OP_ADD, a, negated);
    }
    return op == OP_SUBTRACT && a == b ? NODE_ZERO : NO_NODE;
}

static Node simpler_product(Node a, Node b) {
    if (a == NODE_ZERO || b == NODE_ONE) {
        return a;
    }
    return b == NODE_ZERO || a == NODE_ONE ? b : NO_NODE;
}

static Node simpler_logic(Op op, Node a, Node b) {
    const Node decisive = op == OP_BOTH ? NODE_FALSE : NODE_TRUE;
    const Node idle = op == OP_BOTH ? NODE_TRUE : NODE_FALSE;
    if (a == decisive || b == idle || a == b) {
        return a;
    }
    return b == decisive || a == idle ? b : NO_NODE;
}

/* A truth that was made into 1 or 0, and is tested again. */
static Node simpler_equality(Graph *graph, Node a, Node b) {
    const Instruction number = graph->instructions[a];
    const bool from_truth =
        number.op == OP_SELECT && number.operands[1] + number.operands[2] == NODE_ZERO + NODE_ONE;
    if (!from_truth || b != NODE_ZERO) {
        return NO_NODE;
    }
    const Node truth = number.operands[0];
    return number.operands[1] == NODE_ZERO ? truth : graph_unary(graph, OP_OPPOSITE, truth);
}

static Node simpler(Graph *graph, Op op, Node a, Node b) {
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT:
        return simpler_sum(graph, op, a, b);
    case OP_MULTIPLY:
        return simpler_product(a, b);
    case OP_DIVIDE:
        return b == NODE_ONE || (a == NODE_ZERO && b != NODE_ZERO) ? a : NO_NODE;
    case OP_BOTH:
    case OP_EITHER:
        return simpler_logic(op, a, b);
    case OP_EQUAL:
        return simpler_equality(graph, a, b);
    default:
        return NO_NODE;
    }
}

Node graph_binary(Graph *graph, Op op, Node a, Node b) {
    const Node node = simpler(graph, op, a, b);
    return node != NO_NODE ? node : operate(graph, op, a, b, 0);
}

Node graph_select(Graph *graph, Node truth, Node yes, Node no) {
    if (graph->instructions[truth].op == OP_CONSTANT || yes == no) {
        return truth == NODE_FALSE ? no : yes;
    }
    if (graph->instructions[truth].op == OP_OPPOSITE) {
        return graph_select(graph, graph->instructions[truth].operands[0], no, yes);
    }
    return operate(graph, OP_SELECT, truth, yes, no);
}

void nodes_add(Nodes *nodes, Node node) {
    RESERVE(nodes->items, nodes->capacity, nodes->count + 1);
    nodes->items[nodes->count++] = node;
}

void nodes_add_all(Nodes *nodes, const Nodes *more) {
    for (size_t i = 0; i < more->count; i++) {
        nodes_add(nodes, more->items[i]);
    }
}

void nodes_free(Nodes *nodes) {
    free(nodes->items);
    *nodes = (Nodes){0};
}
