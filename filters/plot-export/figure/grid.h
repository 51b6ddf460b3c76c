/* The columns, or the rows, of a heat map. */
#pragma once

#include "plot-export/figure/scale.h"
#include "plot-export/figure/series.h"

typedef struct {
    size_t count;
    double *centres; /* ascending */
    double *edges;   /* one more than the centres, and halfway between them */
    bool even;
} Grid;

Grid grid_of(const Series *series, const Scale *axis, bool rows);
/* The number of the cell that is centred on `place`. */
size_t grid_find(const Grid *grid, double place);
void grid_free(Grid *grid);
