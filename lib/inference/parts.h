/* How a table's rows and axes map to the groups and cells of a result. */
#pragma once

#include "inference/grid.h"
#include "table/groups.h"

/* The columns that an analysis reads, by what it does with them. */
typedef struct {
    const Names *by;
    const Names *kept;   /* taken as values */
    const char *between; /* NULL, or a column that sorts the rows into levels */
    size_t x;            /* which of the kept is the first predictor; 0 for none */
    bool in_sequence;    /* the test takes the rows to be trials, in order of time */
    bool running;        /* results are due before the last row, so axes cannot be made */
} ColumnUses;

typedef struct {
    bool blocks;     /* the cells are those of the table's blocks */
    bool expands;    /* the table has axes, but one is used in a way that needs the long table */
    bool not_trials; /* the rows of one cell still run along an axis */
    AxisSet axes;    /* with blocks: those that the result has */
    Names by;        /* the columns of the groups */
    Names across;    /* without blocks: the columns that become axes */
} Parts;

CHECKED bool parts_choose(Parts *parts, const Table *table, const ColumnUses *uses,
                          const Inference *inference, Error *err);
void parts_free(Parts *parts);

/* Gives the grid the chosen axes of the table. Returns each cell's index in one of the table's
 * blocks, for the caller to free. */
uint32_t *parts_grid_of_axes(const Parts *parts, const Table *table, const Inference *inference,
                             CellGrid *grid);
/* Gives the grid an axis for each of the columns that `across` groups by, with the values seen.
 * Returns the cell of each of those groups, for the caller to free; NULL on failure. */
CHECKED uint32_t *parts_grid_of_values(const Groups *across, const Table *table,
                                       const Inference *inference, CellGrid *grid, Error *err);
