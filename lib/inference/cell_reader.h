/* One group's records, read back a cell of the grid at a time as a series for each column. */
#pragma once

#include "inference/records.h"
#include "stats/design.h"

/* What has been read of one column: a wide slab of each row's block, and a few cells of that as
 * series. A column without blocks has just one series. */
typedef struct {
    const float **slab_rows;
    float *slab;
    size_t slab_number; /* from 1; 0 for none */
    double *series;
    size_t tile_number; /* likewise */
} ColumnCache;

typedef struct {
    const Collection *collection;
    const Records *records;
    const Cell **sorted; /* by cell, then unit, then time */
    size_t *cell_starts; /* among those; NULL when every cell has them all */
    size_t most_rows;    /* in any cell */
    size_t slab_cells;
    ColumnCache *columns; /* by place */

    size_t cell;
    bool rows_changed; /* these are other rows than the cell before had */
    const Cell **rows; /* each unit's together, in order of time, and those with no unit last */
    size_t count;
    Position *positions;
} CellReader;

CellReader cell_reader_of(const Collection *collection, size_t group);
/* Cells are visited in order, starting again from 0 for each test. */
void cell_reader_seek(CellReader *reader, size_t cell);
/* A value for each row, valid until the next seek. NULL on failure. */
CHECKED const double *cell_reader_series(CellReader *reader, size_t place, Error *err);
/* Whether a place may hold other values than it did in the cell before. */
bool cell_reader_changed(const CellReader *reader, size_t place);
void cell_reader_free(CellReader *reader);
