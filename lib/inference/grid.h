/* The cells of a result, in the order in which they are tested: a sheet at a time, so that its
 * clusters are complete before the next begins. */
#pragma once

#include "inference/inference.h"
#include "stats/clusters.h"
#include "table/axes.h"

typedef struct {
    Table layout; /* the result's axes, and a column that shows each */
    Sheet sheet;
    size_t cell_count;
    uint32_t *indices; /* of each cell in a block of the layout */
} CellGrid;

/* Once the layout has its axes: chooses those along which clusters form. */
void cell_grid_arrange(CellGrid *grid, const Inference *inference);
/* A cell's index along one axis. */
size_t cell_grid_coordinate(const CellGrid *grid, size_t cell, size_t axis);
void cell_grid_free(CellGrid *grid);
