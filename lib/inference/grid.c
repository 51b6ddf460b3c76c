#include "inference/grid.h"

#include "base/memory.h"

static bool is_numeric(const Axis *axis) {
    for (size_t i = 0; i < axis->size; i++) {
        if (!cell_is_number(axis->values[i])) {
            return false;
        }
    }
    return axis->size > 1;
}

static bool is_time_or_frequency(const Axis *axis) {
    static const char *const names[] = {"lag", "frequency", "time", "sample", NULL};
    static const char *const units[] = {"s", "ms", "hz", NULL};
    return name_among(axis->name, names) || name_among(axis->unit, units);
}

static AxisSet sheet_axes(const Table *layout, const Inference *inference) {
    AxisSet numeric = 0;
    AxisSet usual = 0;
    for (size_t a = 0; a < layout->axis_count; a++) {
        numeric |= (AxisSet)is_numeric(&layout->axes[a]) << a;
        usual |= (AxisSet)is_time_or_frequency(&layout->axes[a]) << a;
    }
    bool asked = inference->correction_given && inference->correction == CORRECT_CLUSTER;
    return asked && !(numeric & usual) ? numeric : numeric & usual;
}

static size_t stride_of(const Table *layout, size_t axis) {
    return table_width(layout, table_all_axes(layout) & ~((2U << axis) - 1));
}

/* Splits each of the cells so far along one more axis, which then runs fastest. */
static void split_cells(CellGrid *grid, size_t axis) {
    size_t size = grid->layout.axes[axis].size;
    size_t stride = stride_of(&grid->layout, axis);
    for (size_t cell = grid->cell_count; cell-- > 0;) {
        for (size_t i = size; i-- > 0;) {
            grid->indices[cell * size + i] = (uint32_t)(grid->indices[cell] + i * stride);
        }
    }
    grid->cell_count *= size;
}

void cell_grid_arrange(CellGrid *grid, const Inference *inference) {
    const Table *layout = &grid->layout;
    AxisSet within = sheet_axes(layout, inference);
    grid->indices = NEW(uint32_t, table_block_size(layout));
    grid->cell_count = 1;
    for (size_t a = 0; a < layout->axis_count; a++) {
        if (!(within >> a & 1)) {
            split_cells(grid, a);
        }
    }
    for (size_t a = 0; a < layout->axis_count; a++) {
        if (within >> a & 1) {
            split_cells(grid, a);
            grid->sheet.sizes[grid->sheet.axis_count++] = layout->axes[a].size;
        }
    }
}

size_t cell_grid_coordinate(const CellGrid *grid, size_t cell, size_t axis) {
    return grid->indices[cell] / stride_of(&grid->layout, axis) % grid->layout.axes[axis].size;
}

void cell_grid_free(CellGrid *grid) {
    table_free(&grid->layout);
    free(grid->indices);
}
