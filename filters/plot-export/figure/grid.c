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
    OWNED_BY(dictionary_free) Dictionary seen = {0};
    size_t count = axis->categorical ? axis->categories.count : series->count;
    for (size_t i = 0; i < count; i++) {
        double centre = axis->categorical ? (double)i
                        : rows            ? series->points[i].y
                                          : series->points[i].x;
        uint64_t key = cell_key(centre);
        dictionary_add(&seen, &key, sizeof key);
    }
    Grid grid = {.count = seen.count,
                 .centres = NEW(double, seen.count),
                 .edges = NEW(double, seen.count + 1)};
    for (size_t i = 0; i < grid.count; i++) {
        memcpy(&grid.centres[i], seen.entries[i].key, sizeof(double));
    }
    qsort(grid.centres, grid.count, sizeof(double), compare_doubles);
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
