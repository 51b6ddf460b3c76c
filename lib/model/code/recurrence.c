#include "model/code/recurrence.h"

#include "base/memory.h"

Recurrence recurrence_new(void) {
    return (Recurrence){.graph = graph_new(), .divisor = NODE_ONE, .greatest_divisor = 1};
}

void recurrence_free(Recurrence *recurrence) {
    graph_free(&recurrence->graph);
    nodes_free(&recurrence->starts);
    nodes_free(&recurrence->nexts);
    nodes_free(&recurrence->slopes);
    nodes_free(&recurrence->spreads);
}

static Node copy(Graph *graph, const Instruction *instruction, const Node *copies) {
    const Node *operands = instruction->operands;
    switch (op_operand_count(instruction->op)) {
    case 0:
        return instruction->op == OP_CONSTANT ? graph_constant(graph, instruction->constant)
                                              : graph_leaf(graph, instruction->op, operands[0]);
    case 1:
        return graph_unary(graph, instruction->op, copies[operands[0]]);
    case 2:
        return graph_binary(graph, instruction->op, copies[operands[0]], copies[operands[1]]);
    default:
        return graph_select(graph, copies[operands[0]], copies[operands[1]], copies[operands[2]]);
    }
}

static Nodes copies_of(const Nodes *nodes, const Node *copies) {
    Nodes result = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        nodes_add(&result, copies[nodes->items[i]]);
    }
    return result;
}

static void copy_roots(Recurrence *to, const Recurrence *from, const Node *copies) {
    to->starts = copies_of(&from->starts, copies);
    to->nexts = copies_of(&from->nexts, copies);
    to->slopes = copies_of(&from->slopes, copies);
    to->spreads = copies_of(&from->spreads, copies);
    to->log_part = copies[from->log_part];
    to->divisor = copies[from->divisor];
    to->greatest_divisor = from->greatest_divisor;
}

Recurrence recurrence_hoist(const Recurrence *whole, Listing *inputs) {
    const Graph *graph = &whole->graph;
    OWNED_BY(nodes_free) Nodes roots = {0};
    nodes_add_all(&roots, &whole->starts);
    nodes_add_all(&roots, &whole->nexts);
    nodes_add_all(&roots, &whole->slopes);
    nodes_add_all(&roots, &whole->spreads);
    nodes_add(&roots, whole->log_part);
    nodes_add(&roots, whole->divisor);

    OWNED bool *needed = graph_needed(graph, &roots, true);
    OWNED Node *copies = NEW(Node, graph->count);
    OWNED_BY(nodes_free) Nodes hoisted = {0};
    Recurrence rest = recurrence_new();
    for (Node node = 0; node < graph->count; node++) {
        if (needed[node] && graph_is_data(graph, node)) {
            copies[node] = graph_leaf(&rest.graph, OP_INPUT, hoisted.count);
            nodes_add(&hoisted, node);
        } else if (needed[node]) {
            copies[node] = copy(&rest.graph, &graph->instructions[node], copies);
        }
    }
    *inputs = listing_of(graph, &hoisted);
    copy_roots(&rest, whole, copies);
    return rest;
}

/* q + if(test, a, b) x becomes if(test, q + a x, q + b x), whose sums need not wait for the test.
 */
static Node select_last(Graph *graph, Node node) {
    const Instruction sum = graph->instructions[node];
    const Instruction product = sum.op == OP_ADD ? graph->instructions[sum.operands[1]] : sum;
    if (sum.op != OP_ADD || product.op != OP_MULTIPLY) {
        return node;
    }
    const Instruction rate = graph->instructions[product.operands[0]];
    if (rate.op != OP_SELECT || !graph_is_learned(graph, rate.operands[0])) {
        return node;
    }
    Node sums[2];
    for (size_t i = 0; i < 2; i++) {
        const Node step =
            graph_binary(graph, OP_MULTIPLY, rate.operands[1 + i], product.operands[1]);
        sums[i] = graph_binary(graph, OP_ADD, sum.operands[0], step);
    }
    return graph_select(graph, rate.operands[0], sums[0], sums[1]);
}

Recurrence recurrence_copy(const Recurrence *original, bool for_latency) {
    OWNED Node *copies = NEW(Node, original->graph.count);
    Recurrence result = recurrence_new();
    for (Node node = 0; node < original->graph.count; node++) {
        copies[node] = copy(&result.graph, &original->graph.instructions[node], copies);
        copies[node] = for_latency ? select_last(&result.graph, copies[node]) : copies[node];
    }
    copy_roots(&result, original, copies);
    return result;
}
