/* Passes over a column's cells, a vector at a time. */
#pragma once

#include "table/cell.h"

void cells_fill(Cell *cells, size_t count, Cell cell);
bool cells_have_label(const Cell *cells, size_t count);
/* How many of the first cells have the same bits. */
size_t cells_repeats(const Cell *cells, size_t count);
