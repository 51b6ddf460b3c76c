#include "table/cells.h"

#include "base/simd.h"

VECTORISED void cells_fill(Cell *cells, size_t count, Cell cell) {
    size_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        *(Doubles *)&cells[i] = (Doubles){cell, cell, cell, cell};
    }
    for (; i < count; i++) {
        cells[i] = cell;
    }
}

VECTORISED bool cells_have_label(const Cell *cells, size_t count) {
    Ints matches = {0};
    size_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        matches |= *(const Ints *)&cells[i] == (int32_t)CELL_LABEL_TAG;
    }
    /* The odd lanes are the cells' upper halves. */
    bool found = matches[1] | matches[3] | matches[5] | matches[7];
    for (; i < count; i++) {
        found = found || cell_is_label(cells[i]);
    }
    return found;
}

VECTORISED size_t cells_repeats(const Cell *cells, size_t count) {
    const size_t stride = 4 * (size_t)DOUBLE_LANES;
    size_t same = 0;
    for (; same + stride <= count; same += stride) {
        const Longs *next = (const Longs *)&cells[same];
        int64_t first = (int64_t)cell_bits(cells[0]);
        Longs differ =
            (next[0] ^ first) | (next[1] ^ first) | (next[2] ^ first) | (next[3] ^ first);
        if (differ[0] | differ[1] | differ[2] | differ[3]) {
            break;
        }
    }
    while (same < count && cell_bits(cells[same]) == cell_bits(cells[0])) {
        same++;
    }
    return same;
}
