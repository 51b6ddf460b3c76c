/* The part of a graph that some results need, and its interpreter. */
#pragma once

#include "model/code/graph.h"
#include "model/kernel.h"

/* Starts as {0}. */
typedef struct {
    size_t count;
    Instruction *instructions;
    Nodes results;
} Listing;

/* Flags the nodes that the roots need. With `stop_at_data`, it goes no further than the first
 * nodes that depend on the trial's inputs and on nothing learned. The caller frees the flags. */
bool *graph_needed(const Graph *graph, const Nodes *roots, bool stop_at_data);
bool graph_is_data(const Graph *graph, Node node);

Listing listing_of(const Graph *graph, const Nodes *roots);
void listing_free(Listing *listing);

/* Where one kind of leaf is: lane l of leaf i is at values[i * step + l * lane_step]. */
typedef struct {
    const double *values;
    size_t step;
    size_t lane_step;
} Leaves;

static inline Leaves leaves_shared(const double *values) {
    return (Leaves){values, 1, 0};
}

static inline Leaves leaves_in_lanes(const Lanes *lanes) {
    return (Leaves){(const double *)lanes, LANES, 1};
}

/* Fills in a slot for each instruction. */
void listing_run(const Listing *listing, const Leaves leaves[LEAF_KINDS], size_t lane_count,
                 Lanes *slots);

static inline const Lanes *listing_result(const Listing *listing, const Lanes *slots, size_t i) {
    return &slots[listing->results.items[i]];
}
