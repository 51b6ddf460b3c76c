/* The moments of each cell of a block, laid out so that a run of cells is added as vectors. Missing
 * and infinite values are left out. */
#pragma once

#include "base/simd.h"
#include "stats/moments.h"

#include <stdbool.h>

enum { RUN_CELLS = 512 };

/* Each array has a value for each cell, as in Moments. */
typedef struct {
    double *count; /* apart from `whole_runs` */
    double *first;
    double *deviations;
    double *squared_deviations;
    double *min; /* these two are NULL unless the range was asked for */
    double *max;
    size_t *whole_runs; /* for each run of RUN_CELLS, how often all its cells had a value at once */
} CellMoments;

CellMoments cell_moments_new(size_t size, bool range);
/* One value each to the cells from `first` on. */
void cell_moments_add(CellMoments *moments, size_t first, const double *values, size_t count);
/* The same for one whole run, in the usual case and faster. False if it has added nothing, as when
 * a value is missing. */
bool cell_moments_add_floats(CellMoments *moments, size_t first, const float *values);
/* Each value to the cell that `targets` gives for it. */
void cell_moments_scatter(CellMoments *moments, const uint32_t *targets, const double *values,
                          size_t count);
/* Adds what `part` has gathered by scattering, and empties it. Writes its means to `means`. */
void cell_moments_absorb(CellMoments *moments, CellMoments *part, size_t size, double *means);
Moments cell_moments_at(const CellMoments *moments, size_t cell);
void cell_moments_free(CellMoments *moments);
