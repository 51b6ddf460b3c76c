#include "model/code/loop.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static bool is_differentiable(Op op) {
    return op == OP_SELECT || (op > OP_CONSTANT && op < OP_FLOOR && op != OP_HOLD);
}

static uint32_t dependence_of(const Instruction *instruction, const uint32_t *nodes,
                              const uint32_t *states) {
    if (instruction->op == OP_PARAMETER || instruction->op == OP_STATE) {
        return instruction->op == OP_STATE ? states[instruction->operands[0]]
                                           : 1U << instruction->operands[0];
    }
    uint32_t bits = 0;
    for (size_t i = 0; is_differentiable(instruction->op) && i < op_operand_count(instruction->op);
         i++) {
        bits |= nodes[instruction->operands[i]];
    }
    return bits;
}

uint32_t *recurrence_dependence(const Recurrence *recurrence) {
    enum { MOST_PASSES = 32 }; /* after which a chain of states is taken to carry everything */
    const Graph *graph = &recurrence->graph;
    uint32_t *nodes = NEW(uint32_t, graph->count);
    OWNED uint32_t *states = NEW(uint32_t, recurrence->nexts.count);
    bool grew = true;
    for (int pass = 0; grew; pass++) {
        for (Node node = 0; node < graph->count; node++) {
            nodes[node] = dependence_of(&graph->instructions[node], nodes, states);
        }
        grew = false;
        for (size_t s = 0; s < recurrence->nexts.count; s++) {
            uint32_t bits = nodes[recurrence->starts.items[s]] | nodes[recurrence->nexts.items[s]];
            bits = pass < MOST_PASSES ? bits : UINT32_MAX;
            grew |= bits != states[s];
            states[s] = bits;
        }
    }
    return nodes;
}

/* The derivative of a choice between parameters is 1 or 0, which needs no multiplying. */
static Node times(Graph *graph, Node a, Node b) {
    const Instruction factor = graph->instructions[a];
    const Node *operands = factor.operands;
    if (factor.op == OP_SELECT && operands[1] + operands[2] == NODE_ZERO + NODE_ONE) {
        return graph_select(graph, operands[0], operands[1] == NODE_ONE ? b : NODE_ZERO,
                            operands[2] == NODE_ONE ? b : NODE_ZERO);
    }
    return graph_binary(graph, OP_MULTIPLY, a, b);
}

static Node reciprocal(Graph *graph, Node a) {
    return graph_binary(graph, OP_DIVIDE, NODE_ONE, a);
}

/* f'(a), where `node` is f(a). */
static Node slope_of(Graph *graph, Op op, Node node, Node a) {
    switch (op) {
    case OP_SQRT: /* a root of zero is taken to be level, since its argument cannot go lower */
        return graph_select(graph, graph_binary(graph, OP_LESS, NODE_ZERO, a),
                            reciprocal(graph, graph_binary(graph, OP_ADD, node, node)), NODE_ZERO);
    case OP_EXP:
        return node;
    case OP_DECAY:
        return graph_select(graph, graph_binary(graph, OP_LESS, a, NODE_ZERO), node,
                            graph_unary(graph, OP_NEGATE, node));
    case OP_LOG:
        return reciprocal(graph, a);
    case OP_SIN:
        return graph_unary(graph, OP_COS, a);
    case OP_COS:
        return graph_unary(graph, OP_NEGATE, graph_unary(graph, OP_SIN, a));
    default:
        return reciprocal(graph, graph_binary(graph, OP_ADD, NODE_ONE, times(graph, a, a)));
    }
}

/* `tangents` has the derivatives of the earlier nodes. */
static Node differentiate(Graph *graph, Node node, const Node *tangents) {
    const Instruction instruction = graph->instructions[node];
    const Node a = instruction.operands[0];
    const Node b = instruction.operands[1];
    const Node da = tangents[a];
    const Node db = tangents[b];
    switch (instruction.op) {
    case OP_ADD:
    case OP_SUBTRACT:
        return graph_binary(graph, instruction.op, da, db);
    case OP_MULTIPLY:
        return graph_binary(graph, OP_ADD, times(graph, da, b), times(graph, a, db));
    case OP_DIVIDE:
        return times(graph, graph_binary(graph, OP_SUBTRACT, da, times(graph, node, db)),
                     reciprocal(graph, b));
    case OP_NEGATE:
        return graph_unary(graph, OP_NEGATE, da);
    case OP_MAGNITUDE:
        return graph_select(graph, graph_binary(graph, OP_LESS, a, NODE_ZERO),
                            graph_unary(graph, OP_NEGATE, da), da);
    case OP_SELECT:
        return graph_select(graph, a, db, tangents[instruction.operands[2]]);
    default:
        return times(graph, slope_of(graph, instruction.op, node, a), da);
    }
}

typedef struct {
    Recurrence *recurrence;
    size_t node_count; /* before any derivative */
    uint32_t *dependence;
    Nodes starts;
    Nodes nexts;
    Nodes sums;
    Nodes spread_tangents; /* by parameter, then pair */
} Differentiation;

/* Adds the states, and the term of the gradient, for one parameter. */
static void add_parameter(Differentiation *work, size_t parameter) {
    Recurrence *recurrence = work->recurrence;
    Graph *graph = &recurrence->graph;
    OWNED Node *tangents = NEW(Node, work->node_count);
    OWNED_BY(nodes_free) Nodes states = {0};
    for (Node node = 0; node < work->node_count; node++) {
        const Instruction instruction = graph->instructions[node];
        if (!(work->dependence[node] >> parameter & 1)) {
            continue;
        }
        if (instruction.op == OP_STATE) {
            tangents[node] = graph_leaf(graph, OP_STATE, work->nexts.count + states.count);
            nodes_add(&states, instruction.operands[0]);
        } else {
            tangents[node] =
                instruction.op == OP_PARAMETER ? NODE_ONE : differentiate(graph, node, tangents);
        }
    }
    for (size_t i = 0; i < states.count; i++) {
        nodes_add(&work->starts, tangents[recurrence->starts.items[states.items[i]]]);
        nodes_add(&work->nexts, tangents[recurrence->nexts.items[states.items[i]]]);
    }
    Node sum = NODE_ZERO;
    for (size_t i = 0; i < recurrence->slopes.count; i += 2) {
        const Node *pair = &recurrence->slopes.items[i];
        sum = graph_binary(graph, OP_ADD, sum, times(graph, pair[0], tangents[pair[1]]));
    }
    nodes_add(&work->sums, sum);
    for (size_t i = 0; i < recurrence->spreads.count; i += 2) {
        nodes_add(&work->spread_tangents, tangents[recurrence->spreads.items[i + 1]]);
    }
}

static Node information_term(Differentiation *work, size_t i, size_t j) {
    Graph *graph = &work->recurrence->graph;
    const Nodes *spreads = &work->recurrence->spreads;
    const size_t count = spreads->count / 2;
    const Node *tangents = work->spread_tangents.items;
    Node sum = NODE_ZERO;
    for (size_t k = 0; k < count; k++) {
        const Node weighted = times(graph, spreads->items[2 * k], tangents[i * count + k]);
        sum = graph_binary(graph, OP_ADD, sum, times(graph, weighted, tangents[j * count + k]));
    }
    return sum;
}

TrialLoop loop_of(Recurrence *recurrence, size_t parameter_count, size_t input_count, Order order) {
    OWNED uint32_t *dependence = recurrence_dependence(recurrence);
    Differentiation work = {recurrence, recurrence->graph.count, dependence};
    nodes_add_all(&work.starts, &recurrence->starts);
    nodes_add_all(&work.nexts, &recurrence->nexts);
    nodes_add(&work.sums, recurrence->log_part);
    for (size_t p = 0; order >= ORDER_GRADIENT && p < parameter_count; p++) {
        add_parameter(&work, p);
    }
    for (size_t i = 0; order == ORDER_INFORMATION && i < parameter_count; i++) {
        for (size_t j = 0; j <= i; j++) {
            nodes_add(&work.sums, information_term(&work, i, j));
        }
    }
    TrialLoop loop = {.start = listing_of(&recurrence->graph, &work.starts),
                      .copies = 1,
                      .own_state_count = recurrence->nexts.count,
                      .state_count = work.nexts.count,
                      .sum_count = work.sums.count,
                      .input_count = input_count,
                      .trials_per_log =
                          (size_t)(126 / fmax(log2(recurrence->greatest_divisor), 1))};
    nodes_add_all(&work.nexts, &work.sums);
    nodes_add(&work.nexts, recurrence->divisor);
    loop.body = listing_of(&recurrence->graph, &work.nexts);
    nodes_free(&work.starts);
    nodes_free(&work.nexts);
    nodes_free(&work.sums);
    nodes_free(&work.spread_tangents);
    return loop;
}

static void interleave(Listing *listing, Node copies, Node parameter_stride) {
    Listing mixed = {copies * listing->count, NEW(Instruction, (copies * listing->count))};
    for (Node i = 0; i < mixed.count; i++) {
        Instruction instruction = listing->instructions[i / copies];
        const bool is_parameter = instruction.op == OP_PARAMETER;
        const size_t count =
            is_parameter || instruction.op == OP_STATE ? 1 : op_operand_count(instruction.op);
        for (size_t k = 0; k < count; k++) {
            instruction.operands[k] *= is_parameter ? parameter_stride : copies;
            instruction.operands[k] += i % copies;
        }
        mixed.instructions[i] = instruction;
    }
    for (Node i = 0; i < copies * listing->results.count; i++) {
        nodes_add(&mixed.results, copies * listing->results.items[i / copies] + i % copies);
    }
    listing_free(listing);
    *listing = mixed;
}

void loop_interleave(TrialLoop *loop, Node most) {
    enum { MOST_INSTRUCTIONS = 240 }; /* past which there is work enough, and too few registers */
    Node copies = most;
    while (copies > 1 && copies * loop->body.count > MOST_INSTRUCTIONS) {
        copies /= 2;
    }
    interleave(&loop->start, copies, most);
    interleave(&loop->body, copies, most);
    loop->copies = copies;
    loop->own_state_count *= copies;
    loop->state_count *= copies;
    loop->sum_count *= copies;
}

void loop_free(TrialLoop *loop) {
    listing_free(&loop->start);
    listing_free(&loop->body);
}
