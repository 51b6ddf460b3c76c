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

bool cells_constant(const Cell *cells, size_t count) {
    const unsigned char *bytes = (const unsigned char *)cells;
    return count < 2 || memcmp(bytes, bytes + sizeof *cells, (count - 1) * sizeof *cells) == 0;
}
