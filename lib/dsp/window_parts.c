#include "dsp/window_parts.h"

#include "base/memory.h"

static int compare_rows(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static size_t find_edge(const WindowParts *parts, int64_t row) {
    const int64_t *edge = bsearch(&row, parts->edges, parts->edge_count, sizeof row, compare_rows);
    return (size_t)(edge - parts->edges);
}

static void list_edges(WindowParts *parts) {
    int64_t *edges = RESIZE(parts->edges, 2 * parts->count);
    for (size_t i = 0; i < parts->count; i++) {
        edges[2 * i] = parts->items[i].rows.first;
        edges[2 * i + 1] = parts->items[i].rows.end;
    }
    qsort(edges, 2 * parts->count, sizeof *edges, compare_rows);
    parts->edge_count = 0;
    for (size_t i = 0; i < 2 * parts->count; i++) {
        if (i == 0 || edges[i] != edges[parts->edge_count - 1]) {
            edges[parts->edge_count++] = edges[i];
        }
    }
    for (WindowPart *part = parts->items; part < parts->items + parts->count; part++) {
        part->first_edge = find_edge(parts, part->rows.first);
        part->last_edge = find_edge(parts, part->rows.end);
    }
}

bool window_parts_cut(WindowParts *parts, const Span *windows, size_t count, Span tile,
                      int64_t margin) {
    size_t before = parts->count;
    bool changed = false;
    parts->count = 0;
    RESERVE(parts->items, parts->capacity, count);
    for (size_t w = 0; w < count; w++) {
        Span rows = span_shift(span_overlap(windows[w], tile), margin - tile.first);
        if (span_length(rows) > 0) {
            WindowPart *part = &parts->items[parts->count++];
            changed = changed || parts->count > before || part->rows.first != rows.first ||
                      part->rows.end != rows.end;
            part->window = w;
            part->rows = rows;
            part->per_row = 1 / (float)span_length(windows[w]);
        }
    }
    changed |= parts->count != before;
    if (changed) {
        list_edges(parts);
    }
    return changed;
}

void window_parts_free(WindowParts *parts) {
    free(parts->items);
    free(parts->edges);
    *parts = (WindowParts){0};
}
