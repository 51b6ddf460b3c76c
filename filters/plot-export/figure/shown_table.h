/* A table as people read it, rounded to about four digits. */
#pragma once

#include "base/buffer.h"
#include "table/table.h"

/* Enough to show the largest with all its digits; none where every number is whole. */
int shown_decimals(const Column *column, size_t rows);
/* A column's points line up, but a number too small for that, such as a p-value, keeps its size. */
const char *shown_cell(Cell cell, int decimals);
/* Plain text in columns, with labels to the left and numbers to the right. */
void shown_table_text(Buffer *out, const Table *table);
