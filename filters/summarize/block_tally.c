#include "summarize/block_tally.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "table/axes.h"

#include <gsl/gsl_statistics_double.h>

enum {
    MEDIAN_VALUES = 1 << 21, /* in memory at once */
    MAX_TALLIED_CELLS = 1 << 26,
};

struct GroupMoments {
    CellMoments *columns;
    CellMoments *row_means; /* for each column, if the SEM is of those */
    uint8_t *unseen; /* for each cell, whether no row has fallen in it; NULL when all have one */
    size_t row_count;
    size_t capacity;
    uint64_t *offsets; /* for medians, where each row's blocks are among the tally's values */
};

/* Declares the axis with each of its values once. Returns the place of each, to be freed. */
static uint32_t *declare_distinct(Table *keys, const Axis *axis) {
    OWNED_BY(dictionary_free) Dictionary seen = {0};
    OWNED Cell *values = NEW(Cell, axis->size);
    uint32_t *places = NEW(uint32_t, axis->size);
    for (size_t i = 0; i < axis->size; i++) {
        uint64_t key = cell_key(axis->values[i]);
        places[i] = (uint32_t)dictionary_add(&seen, &key, sizeof key);
        values[places[i]] = axis->values[i];
    }
    table_declare_axis(keys, &(Axis){axis->name, axis->unit, seen.count, values});
    return places;
}

static void declare_axes(BlockTally *tally, const Table *table, AxisSet grouped) {
    uint32_t *targets = NEW(uint32_t, table_block_size(table));
    size_t count = 1;
    tally->size = 1;
    for (size_t a = 0; a < table->axis_count; a++) {
        const Axis *axis = &table->axes[a];
        OWNED uint32_t *places = grouped >> a & 1 ? declare_distinct(&tally->keys, axis) : NULL;
        size_t distinct = places ? tally->keys.axes[tally->keys.axis_count - 1].size : 1;
        tally->size *= distinct;
        count *= axis->size;
        for (size_t i = count; i-- > 0;) {
            targets[i] = targets[i / axis->size] * (uint32_t)distinct +
                         (places ? places[i % axis->size] : 0);
        }
    }
    if (tally->size < count) {
        tally->targets = targets;
    } else {
        free(targets);
    }
}

bool block_tally_init(BlockTally *tally, const Table *table, const Names *keys,
                      const size_t *columns, size_t column_count, TallyNeeds extras, Error *err) {
    *tally = (BlockTally){
        .own_keys = NEW(size_t, keys->count),
        .column_count = column_count,
        .columns = memcpy(NEW(size_t, column_count), columns, column_count * sizeof *columns),
        .extras = extras};
    OWNED size_t *sources = NEW(size_t, keys->count);
    AxisSet grouped = 0;
    for (size_t i = 0; i < keys->count; i++) {
        if (!table_find(table, keys->items[i], &sources[i], err)) {
            return false;
        }
        grouped |= table->columns[sources[i]].along;
    }
    declare_axes(tally, table, grouped);
    tally->extras.sem_of_rows &= tally->targets != NULL;
    tally->of_row = cell_moments_new(tally->extras.sem_of_rows ? tally->size : 0, extras.range);
    OWNED_BY(names_free) Names own = {0};
    for (size_t i = 0; i < keys->count; i++) {
        Column key = table->columns[sources[i]];
        if (key.along) {
            key.along = 1U << __builtin_popcount(grouped & (key.along - 1));
        } else {
            tally->own_keys[own.count] = i;
            names_add(&own, key.name);
        }
        table_add_column_like(&tally->keys, &key);
    }
    return groups_init(&tally->groups, table, &own, err);
}

static bool add_group(BlockTally *tally, Error *err) {
    size_t group = tally->keys.row_count;
    if ((group + 1) * size_max(tally->size, DOUBLE_LANES) * tally->column_count >
        MAX_TALLIED_CELLS) {
        return FAIL(err, "the summary would have over %d values; group by fewer columns",
                    MAX_TALLIED_CELLS);
    }
    table_add_rows(&tally->keys, 1);
    for (size_t i = 0; i < tally->groups.column_count; i++) {
        tally->keys.columns[tally->own_keys[i]].cells[group] =
            groups_cells(&tally->groups, group)[i];
    }
    RESERVE(tally->moments, tally->capacity, group + 1);
    GroupMoments *moments = &tally->moments[group];
    *moments = (GroupMoments){.columns = NEW(CellMoments, tally->column_count),
                              .row_means = NEW(CellMoments, tally->column_count),
                              .unseen = memset(NEW(uint8_t, tally->size), 1, tally->size)};
    for (size_t i = 0; i < tally->column_count; i++) {
        moments->columns[i] = cell_moments_new(tally->size, tally->extras.range);
        if (tally->extras.sem_of_rows) {
            moments->row_means[i] = cell_moments_new(tally->size, false);
        }
    }
    return true;
}

static void note_seen(const BlockTally *tally, GroupMoments *moments, const uint8_t *absent,
                      size_t block_size) {
    for (size_t i = 0; absent && moments->unseen && i < block_size; i++) {
        moments->unseen[tally->targets ? tally->targets[i] : i] &= absent[i] != 0;
    }
    if (moments->unseen && (!absent || !memchr(moments->unseen, 1, tally->size))) {
        free(moments->unseen);
        moments->unseen = NULL;
    }
}

static bool add_block(BlockTally *tally, CellMoments *moments, const Table *table, size_t column,
                      size_t row, Error *err) {
    size_t size = table_block_size(table);
    const uint8_t *absent = table->absent ? table->absent + row * size : NULL;
    OWNED Cell *whole = tally->extras.medians ? NEW(Cell, size) : NULL;
    const Column *source = &table->columns[column];
    bool is_usual = source->storage == STORED_FLOATS && source->along == table_all_axes(table) &&
                    !absent && !whole && !tally->targets;
    for (size_t first = 0; first < size; first += RUN_CELLS) {
        if (is_usual && first + RUN_CELLS <= size &&
            cell_moments_add_floats(moments, first, source->floats + row * size + first)) {
            continue;
        }
        Cell run[RUN_CELLS];
        Cell *cells = whole ? whole + first : run;
        size_t count = size_min(size - first, RUN_CELLS);
        table_read(table, column, table_all_axes(table), row * size + first, count, cells);
        for (size_t i = 0; absent && i < count; i++) {
            cells[i] = absent[first + i] ? CELL_MISSING : cells[i];
        }
        if (tally->targets) {
            cell_moments_scatter(moments, tally->targets + first, cells, count);
        } else {
            cell_moments_add(moments, first, cells, count);
        }
    }
    return !whole || spill_add(&tally->values, whole, size * sizeof *whole, err);
}

static bool add_row(BlockTally *tally, const Table *table, size_t row, Error *err) {
    size_t size = table_block_size(table);
    const uint8_t *absent = table->absent ? table->absent + row * size : NULL;
    if (absent && !memchr(absent, 0, size)) {
        return true;
    }
    size_t group = groups_of_row(&tally->groups, table, row);
    if (group == tally->keys.row_count && !add_group(tally, err)) {
        return false;
    }
    GroupMoments *moments = &tally->moments[group];
    note_seen(tally, moments, absent, size);
    if (tally->extras.medians) {
        RESERVE(moments->offsets, moments->capacity, moments->row_count + 1);
        moments->offsets[moments->row_count++] = tally->values.size;
    }
    bool ok = true;
    OWNED double *means = tally->extras.sem_of_rows ? NEW(double, tally->size) : NULL;
    for (size_t i = 0; ok && i < tally->column_count; i++) {
        ok = add_block(tally, means ? &tally->of_row : &moments->columns[i], table,
                       tally->columns[i], row, err);
        if (means) {
            cell_moments_absorb(&moments->columns[i], &tally->of_row, tally->size, means);
            cell_moments_add(&moments->row_means[i], 0, means, tally->size);
        }
    }
    return ok;
}

bool block_tally_add(BlockTally *tally, const Table *table, Error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < tally->column_count; i++) {
        ok = table_check_numbers(table, tally->columns[i], err);
    }
    for (size_t row = 0; ok && row < table->row_count; row++) {
        ok = add_row(tally, table, row, err) && groups_check_count(&tally->groups, err);
    }
    return ok;
}

size_t block_tally_add_row(const BlockTally *tally, size_t group, Table *result) {
    size_t row = result->row_count;
    table_append(result, &tally->keys, group, 1);
    const uint8_t *unseen = tally->moments[group].unseen;
    size_t depth = table_block_size(result) / tally->size;
    uint8_t *absent = unseen && result->axis_count > 0 ? table_absent(result, row) : NULL;
    for (size_t i = 0; absent && i < tally->size; i++) {
        memset(absent + i * depth, unseen[i], depth);
    }
    return row;
}

/* Takes some cells at a time from each of the group's blocks. */
static bool find_medians(const BlockTally *tally, const GroupMoments *moments, size_t column,
                         Cell *cells, size_t stride, Error *err) {
    size_t rows = moments->row_count;
    size_t most = size_min(size_max(MEDIAN_VALUES / rows, 1), tally->size);
    OWNED double *scratch = NEW(double, most);
    OWNED double *values = NEW(double, most *rows);
    OWNED size_t *counts = NEW(size_t, most);
    for (size_t first = 0; first < tally->size; first += most) {
        size_t count = size_min(tally->size - first, most);
        for (size_t row = 0; row < rows; row++) {
            uint64_t offset = moments->offsets[row] + (column * tally->size + first) * sizeof(Cell);
            const double *run =
                spill_read(&tally->values, offset, count * sizeof(Cell), scratch, err);
            if (!run) {
                return false;
            }
            for (size_t i = 0; i < count; i++) {
                values[i * rows + counts[i]] = run[i];
                counts[i] += isfinite(run[i]) != 0;
            }
        }
        for (size_t i = 0; i < count; i++) {
            cells[(first + i) * stride] =
                counts[i] > 0 ? gsl_stats_median(values + i * rows, 1, counts[i]) : CELL_MISSING;
            counts[i] = 0;
        }
    }
    return true;
}

bool block_tally_statistic(const BlockTally *tally, size_t group, size_t column,
                           Statistic statistic, Cell *cells, size_t stride, Error *err) {
    const GroupMoments *moments = &tally->moments[group];
    if (statistic == STATISTIC_MEDIAN) {
        return find_medians(tally, moments, column, cells, stride, err);
    }
    bool of_rows = statistic == STATISTIC_SEM && tally->extras.sem_of_rows;
    const CellMoments *source = of_rows ? &moments->row_means[column] : &moments->columns[column];
    for (size_t i = 0; i < tally->size; i++) {
        Accumulator accumulator = {cell_moments_at(source, i)};
        cells[i * stride] = accumulator_statistic(&accumulator, statistic);
    }
    return true;
}

void block_tally_free(BlockTally *tally) {
    for (size_t group = 0; group < tally->keys.row_count; group++) {
        GroupMoments *moments = &tally->moments[group];
        for (size_t i = 0; i < tally->column_count; i++) {
            cell_moments_free(&moments->columns[i]);
            cell_moments_free(&moments->row_means[i]);
        }
        free(moments->row_means);
        free(moments->columns);
        free(moments->unseen);
        free(moments->offsets);
    }
    cell_moments_free(&tally->of_row);
    free(tally->moments);
    free(tally->columns);
    free(tally->own_keys);
    free(tally->targets);
    groups_free(&tally->groups);
    table_free(&tally->keys);
    spill_free(&tally->values);
}
