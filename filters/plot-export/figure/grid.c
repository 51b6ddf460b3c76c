#include "plot-export/figure/grid.h"

#include "base/memory.h"

/* The place that lies `share` of the way from a to b, as the axis shows them. */
static double between(const Scale *axis, double a, double b, double share) {
    return axis->log ? a * pow(b / a, share) : a + (b - a) * share;
}

static void find_edges(Grid *grid, const Scale *axis) {
    const double *centres = grid->centres;
    size_t last = grid->count - 1;
    if (last == 0) {
        grid->edges[0] = axis->log ? centres[0] / 2 : centres[0] - 0.5;
        grid->edges[1] = axis->log ? centres[0] * 2 : centres[0] + 0.5;
        return;
    }
    double step = (centres[last] - centres[0]) / (double)last;
    grid->even = !axis->log;
    grid->edges[0] = between(axis, centres[0], centres[1], -0.5);
    for (size_t i = 1; i <= last; i++) {
        grid->edges[i] = between(axis, centres[i - 1], centres[i], 0.5);
        grid->even = grid->even && fabs(centres[i] - centres[i - 1] - step) < 0.01 * step;
    }
    grid->edges[last + 1] = between(axis, centres[last - 1], centres[last], 1.5);
}

Grid grid_of(const Series *series, const Scale *axis, bool rows) {
    size_t count = axis->categorical ? axis->categories.count : series->count;
    Grid grid = {.centres = NEW(double, count), .edges = NEW(double, count + 1)};
    for (size_t i = 0; i < count; i++) {
        grid.centres[i] = axis->categorical ? (double)i
                          : rows            ? series->points[i].y
                                            : series->points[i].x;
    }
    qsort(grid.centres, count, sizeof(double), compare_doubles);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || grid.centres[i] != grid.centres[grid.count - 1]) {
            grid.centres[grid.count++] = grid.centres[i];
        }
    }
    if (grid.count > 0) {
        find_edges(&grid, axis);
    }
    return grid;
}

size_t grid_find(const Grid *grid, double place) {
    const double *found =
        bsearch(&place, grid->centres, grid->count, sizeof place, compare_doubles);
    return (size_t)(found - grid->centres);
}

void grid_free(Grid *grid) {
    free(grid->centres);
    free(grid->edges);
}
