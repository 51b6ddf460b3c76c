/* The parts of some windows that lie in a tile. Windows may overlap, so the tile is cut at all
 * their edges, and the rows between two edges need be summed only once. */
#pragma once

#include "dsp/ring_buffer.h"

#include <stdbool.h>

typedef struct {
    size_t window;
    Span rows;
    size_t first_edge;
    size_t last_edge;
    float per_row; /* one over the length of the whole window */
} WindowPart;

/* Starts as {0}. */
typedef struct {
    size_t count;
    size_t capacity;
    WindowPart *items;
    size_t edge_count;
    int64_t *edges; /* ascending */
} WindowParts;

/* Rows count from `margin` before the tile. Returns false if the edges are known to be those of the
 * last call, as they are when windows slide. */
bool window_parts_cut(WindowParts *parts, const Span *windows, size_t count, Span tile,
                      int64_t margin);
void window_parts_free(WindowParts *parts);
