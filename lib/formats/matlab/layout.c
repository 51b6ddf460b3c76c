#include "formats/matlab/layout.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "table/cells.h"

enum { BATCH_CELLS = 1 << 15 };

/* An element comes before those inside it, and its own arrays keep their order. */
static int by_nesting(const void *left, const void *right) {
    const Variable *a = *(const Variable *const *)left;
    const Variable *b = *(const Variable *const *)right;
    for (size_t level = 0; level < MAX_NESTING; level++) {
        if (a->nesting.index[level] != b->nesting.index[level]) {
            return a->nesting.index[level] < b->nesting.index[level] ? -1 : 1;
        }
    }
    return (a > b) - (a < b);
}

static bool encloses(const Nesting *outer, const Nesting *inner) {
    return memcmp(outer->index, inner->index, outer->depth * sizeof *outer->index) == 0;
}

static const Nesting *nesting_of(const MatLayout *layout, size_t group) {
    return &layout->arrays[layout->groups[group].first]->nesting;
}

/* A vector's length decides. Without one it is a matrix's rows, or for a signal its longer side. */
static size_t count_rows(const MatLayout *layout, const ArrayGroup *group) {
    size_t count = 1;
    for (size_t i = group->first; i < group->end; i++) {
        const Variable *array = layout->arrays[i];
        const size_t longer = size_max(array->rows, array->columns);
        if (longer > 1 && longer == variable_size(array)) {
            return longer;
        }
        if (count == 1) {
            count = layout->sampled ? longer : array->rows;
        }
    }
    return count;
}

static void find_groups(MatLayout *layout, size_t array_count) {
    layout->groups = NEW(ArrayGroup, array_count);
    for (size_t first = 0, end = 0; first < array_count; first = end) {
        const Nesting *nesting = &layout->arrays[first]->nesting;
        while (end < array_count && memcmp(layout->arrays[end]->nesting.index, nesting->index,
                                           sizeof nesting->index) == 0) {
            end++;
        }
        const size_t number = layout->group_count++;
        size_t outer = number > 0 ? number - 1 : 0;
        while (outer < number && !encloses(nesting_of(layout, outer), nesting)) {
            outer = layout->groups[outer].outer < outer ? layout->groups[outer].outer : number;
        }
        ArrayGroup *group = &layout->groups[number];
        *group = (ArrayGroup){first, end, outer};
        group->row_count = nesting->depth == layout->depth ? count_rows(layout, group) : 0;
        layout->row_count += group->row_count;
    }
}

/* The arrays that give a group's rows their cells, from the outermost in. For the caller to free.
 */
static const Variable **list_arrays(const MatLayout *layout, size_t group, size_t *count) {
    const ArrayGroup *chain[MAX_NESTING + 1];
    size_t length = 0;
    *count = 0;
    for (size_t inner = SIZE_MAX; group != inner;
         inner = group, group = layout->groups[group].outer) {
        chain[length++] = &layout->groups[group];
        *count += layout->groups[group].end - layout->groups[group].first;
    }
    const Variable **arrays = NEW(const Variable *, *count);
    for (size_t done = 0; length-- > 0;) {
        for (size_t i = chain[length]->first; i < chain[length]->end; i++) {
            arrays[done++] = layout->arrays[i];
        }
    }
    return arrays;
}

/* An array outside the elements may have a row for each of them, as the subjects' ages would. */
static bool has_row_per_element(const Variable *array, const Nesting *nesting) {
    const size_t level = array->nesting.depth;
    return level < nesting->depth && variable_width(array, nesting->count[level]) > 0;
}

/* 0 if it does not fit. */
static size_t width_in(const MatLayout *layout, size_t group, const Variable *array) {
    const Nesting *nesting = nesting_of(layout, group);
    const size_t level = array->nesting.depth;
    if (memcmp(array->nesting.count, nesting->count, level * sizeof *nesting->count) != 0) {
        return 0;
    }
    return variable_width(array, has_row_per_element(array, nesting)
                                     ? nesting->count[level]
                                     : layout->groups[group].row_count);
}

static Slice slice_in(const MatLayout *layout, size_t group, const Variable *array, size_t column) {
    const Nesting *nesting = nesting_of(layout, group);
    if (!has_row_per_element(array, nesting)) {
        return variable_slice(array, layout->groups[group].row_count, column);
    }
    const size_t level = array->nesting.depth;
    const Slice all = variable_slice(array, nesting->count[level], column);
    return (Slice){all.first + (nesting->index[level] - 1) * all.stride, 0};
}

static size_t column_of(MatLayout *layout, const Variable *array, size_t width, size_t column) {
    const size_t key[] = {(size_t)array->path, width > 1 ? column + 1 : 0};
    return layout->depth + dictionary_add(&layout->columns, key, sizeof key);
}

static bool refuse_shapes(const Variable *const *arrays, size_t count, Error *err) {
    OWNED_BY(names_free) Names shapes = {0};
    for (size_t i = 0; i < count; i++) {
        const Variable *array = arrays[i];
        const Nesting *nesting = &array->nesting;
        const size_t last = nesting->depth - 1;
        const char *where = nesting->depth == 0
                                ? ""
                                : intern_format(" in element %zu of %zu", nesting->index[last],
                                                nesting->count[last]);
        if (variable_size(array) > 1 || nesting->depth > 0) {
            names_add(&shapes, intern_format("%s (%zux%zu%s)", array->path, array->rows,
                                             array->columns, where));
        }
    }
    return FAIL(err, "its variables differ in length, so choose with --variables among %s",
                names_join(&shapes));
}

static bool add_columns(MatLayout *layout, size_t group, Table *table, Dictionary *taken,
                        Error *err) {
    size_t count;
    OWNED const Variable **arrays = list_arrays(layout, group, &count);
    for (size_t i = 0; i < count; i++) {
        const size_t width = width_in(layout, group, arrays[i]);
        if (width == 0) {
            return refuse_shapes(arrays, count, err);
        }
        for (size_t c = 0; c < width; c++) {
            if (column_of(layout, arrays[i], width, c) == table->column_count) {
                table_add_column(table,
                                 name_unique(taken, variable_column_name(arrays[i], width, c)), "");
            }
            if (table->column_count > MAX_COLUMNS) {
                return FAIL(err, "'%s' makes over %d columns", arrays[i]->path, MAX_COLUMNS);
            }
        }
    }
    return true;
}

bool mat_layout_init(MatLayout *layout, const Variables *variables, size_t depth, bool sampled,
                     Table *table, Error *err) {
    *layout = (MatLayout){sampled, depth, NEW(const Variable *, variables->count)};
    size_t count = 0;
    for (const Variable *array = variables->items; array < variables->items + variables->count;
         array++) {
        /* A scalar beside samples, such as their rate, is no channel. */
        if (array->nesting.depth <= depth && (!sampled || variable_size(array) > 1)) {
            layout->arrays[count++] = array;
        }
    }
    qsort(layout->arrays, count, sizeof *layout->arrays, by_nesting);
    find_groups(layout, count);
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    for (size_t level = 0; level < depth; level++) {
        table_add_column(table, name_unique(&taken, "element"), "");
    }
    for (size_t group = 0; group < layout->group_count; group++) {
        if (layout->groups[group].row_count > 0 &&
            !add_columns(layout, group, table, &taken, err)) {
            return false;
        }
    }
    return layout->row_count > 0 || FAIL(err, "it has no vector or matrix to make a table of");
}

static void add_group_rows(MatLayout *layout, size_t row_count, Table *table) {
    const size_t group = layout->next_group;
    const size_t first = table_add_rows(table, row_count);
    for (size_t level = 0; level < layout->depth; level++) {
        cells_fill(table->columns[level].cells + first, row_count,
                   (Cell)nesting_of(layout, group)->index[level]);
    }
    size_t count;
    OWNED const Variable **arrays = list_arrays(layout, group, &count);
    for (size_t i = 0; i < count; i++) {
        const size_t width = width_in(layout, group, arrays[i]);
        for (size_t c = 0; c < width; c++) {
            const Slice slice = slice_in(layout, group, arrays[i], c);
            Cell *cells = table->columns[column_of(layout, arrays[i], width, c)].cells + first;
            for (size_t row = 0; row < row_count; row++) {
                cells[row] = slice.first[(layout->next_row + row) * slice.stride];
            }
        }
    }
    layout->next_row += row_count;
}

void mat_layout_add_rows(MatLayout *layout, Table *table) {
    const size_t most = BATCH_CELLS / table->column_count;
    while (table->row_count < most && layout->next_group < layout->group_count) {
        const size_t left = layout->groups[layout->next_group].row_count - layout->next_row;
        if (left > 0) {
            add_group_rows(layout, size_min(left, most - table->row_count), table);
        } else {
            layout->next_group++;
            layout->next_row = 0;
        }
    }
}

void mat_layout_free(MatLayout *layout) {
    free(layout->arrays);
    free(layout->groups);
    dictionary_free(&layout->columns);
    *layout = (MatLayout){0};
}
