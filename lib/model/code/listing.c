#include "model/code/listing.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "model/code/apply.h"

bool graph_is_data(const Graph *graph, Node node) {
    return !graph_is_learned(graph, node) && graph->leaves[node] & 1U << OP_INPUT;
}

bool *graph_needed(const Graph *graph, const Nodes *roots, bool stop_at_data) {
    bool *needed = NEW(bool, graph->count);
    for (size_t i = 0; i < roots->count; i++) {
        needed[roots->items[i]] = true;
    }
    for (Node node = (Node)graph->count; node-- > 0;) {
        const Instruction *instruction = &graph->instructions[node];
        if (needed[node] && !(stop_at_data && graph_is_data(graph, node))) {
            for (size_t i = 0; i < op_operand_count(instruction->op); i++) {
                needed[instruction->operands[i]] = true;
            }
        }
    }
    return needed;
}

Listing listing_of(const Graph *graph, const Nodes *roots) {
    OWNED bool *needed = graph_needed(graph, roots, false);
    OWNED Node *places = NEW(Node, graph->count);
    Listing listing = {.instructions = NEW(Instruction, graph->count)};
    for (Node node = 0; node < graph->count; node++) {
        if (needed[node]) {
            Instruction instruction = graph->instructions[node];
            for (size_t i = 0; i < op_operand_count(instruction.op); i++) {
                instruction.operands[i] = places[instruction.operands[i]];
            }
            places[node] = (Node)listing.count;
            listing.instructions[listing.count++] = instruction;
        }
    }
    for (size_t i = 0; i < roots->count; i++) {
        nodes_add(&listing.results, places[roots->items[i]]);
    }
    return listing;
}

void listing_free(Listing *listing) {
    free(listing->instructions);
    nodes_free(&listing->results);
}

VECTOR_INLINE void fill(Real *slot, const double *value, size_t vector_count) {
    for (size_t v = 0; v < vector_count; v++) {
        slot[v] = real_of_bits(*(const Word *)value);
    }
}

VECTOR_INLINE void load(Lanes *slot, Leaves leaves, size_t index, size_t lane_count,
                        size_t vector_count) {
    const double *first = leaves.values + index * leaves.step;
    if (leaves.lane_step == 1 && leaves.step == LANES) {
        *slot = *(const Lanes *)first;
        return;
    }
    fill((Real *)slot, first, vector_count);
    for (size_t lane = 0; leaves.lane_step > 0 && lane < lane_count; lane++) {
        slot->at[lane] = first[lane * leaves.lane_step];
    }
}

VECTOR_INLINE void run(const Listing *listing, const Leaves *leaves, size_t lane_count,
                       size_t vector_count, Lanes *slots) {
    for (size_t i = 0; i < listing->count; i++) {
        const Instruction *instruction = &listing->instructions[i];
        const Node *operands = instruction->operands;
        if (instruction->op < OP_CONSTANT) {
            load(&slots[i], leaves[instruction->op], operands[0], lane_count, vector_count);
        } else if (instruction->op == OP_CONSTANT) {
            fill((Real *)&slots[i], &instruction->constant, vector_count);
        } else {
            op_apply(instruction->op, (const Real *)&slots[operands[0]],
                     (const Real *)&slots[operands[1]], (const Real *)&slots[operands[2]],
                     (Real *)&slots[i], vector_count);
        }
    }
}

/* With the number of vectors a constant, each operation is straight code. */
VECTORISED void listing_run(const Listing *listing, const Leaves leaves[LEAF_KINDS],
                            size_t lane_count, Lanes *slots) {
    if (lane_count <= WIDTH) {
        run(listing, leaves, lane_count, 1, slots);
    } else {
        run(listing, leaves, lane_count, LANES / WIDTH, slots);
    }
}
