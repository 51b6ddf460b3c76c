/* Passes over a column's cells, a vector at a time. */
#pragma once

#include "table/cell.h"

void cells_fill(Cell *cells, size_t count, Cell cell);
bool cells_have_label(const Cell *cells, size_t count);
/* Whether all have the same bits. */
bool cells_constant(const Cell *cells, size_t count);
