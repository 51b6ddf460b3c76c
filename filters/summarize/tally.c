#include "summarize/tally.h"

#include "base/memory.h"
#include "base/scalar.h"

bool tally_init(Tally *tally, const Table *table, const Names *by, size_t width, bool keeps_values,
                Error *err) {
    *tally = (Tally){.width = width, .keeps_values = keeps_values};
    if (!groups_init(&tally->groups, table, by, err)) {
        return false;
    }
    groups_start_result(&tally->groups, table, &tally->keys);
    return true;
}

static void add_new_groups(Tally *tally) {
    for (size_t group = tally->keys.row_count; group < groups_count(&tally->groups); group++) {
        groups_add_result_row(&tally->groups, group, &tally->keys);
        RESERVE(tally->accumulators, tally->capacity, (group + 1) * tally->width);
        memset(tally_at(tally, group, 0), 0, tally->width * sizeof(Accumulator));
    }
}

/* Adds some rows from `first` on, whatever their groups, and returns how many. */
static size_t add_scattered(Tally *tally, const Table *table, const double *const *values,
                            size_t first) {
    const size_t count = size_min(table->row_count - first, GROUPED_AT_ONCE);
    uint32_t groups[GROUPED_AT_ONCE];
    groups_of_rows(&tally->groups, table, first, count, groups);
    add_new_groups(tally);
    for (size_t column = 0; column < tally->width; column++) {
        for (size_t i = 0; i < count; i++) {
            accumulator_add(tally_at(tally, groups[i], column), values[column][first + i],
                            tally->keeps_values);
        }
    }
    return count;
}

/* How many rows from `row` on belong to `group` and the groups after it, one each, as the trials
 * of a run do when grouped by trial. */
static size_t rows_in_step(const Tally *tally, const Table *table, size_t row, size_t group) {
    size_t most = size_min(table->row_count - row, tally->keys.row_count - group);
    size_t count = 1;
    for (; count < most; count++) {
        for (size_t i = 0; i < tally->groups.column_count; i++) {
            if (cell_bits(table->columns[tally->groups.columns[i]].cells[row + count]) !=
                cell_bits(tally->keys.columns[i].cells[group + count])) {
                return count;
            }
        }
    }
    return count;
}

/* Looking ahead for rows of the same group is kept short, since one grouping column may repeat
 * far beyond where another changes. */
enum { LOOK_AHEAD = 64, SHORT_RUN = 3 };

void tally_add(Tally *tally, const Table *table, const double *const *values) {
    const bool keeps_values = tally->keeps_values;
    size_t count;
    for (size_t row = 0; row < table->row_count; row += count) {
        size_t group = groups_of_row(&tally->groups, table, row);
        add_new_groups(tally);
        count = rows_in_step(tally, table, row, group);
        size_t stride = count > 1 ? tally->width : 0;
        if (stride == 0) {
            count = groups_extent(&tally->groups, table, row,
                                  size_min(table->row_count - row, LOOK_AHEAD));
        }
        if (count <= SHORT_RUN) {
            count = add_scattered(tally, table, values, row);
            continue;
        }
        for (size_t column = 0; column < tally->width; column++) {
            Accumulator *first = tally_at(tally, group, column);
            const double *value = values[column] + row;
            for (size_t i = 0; i < count; i++) {
                accumulator_add(first + i * stride, value[i], keeps_values);
            }
        }
    }
}

void tally_add_means(Tally *tally, const Tally *parts, size_t key_count) {
    size_t count = parts->keys.row_count;
    OWNED double *means = NEW(double, parts->width *count);
    OWNED const double **values = NEW(const double *, parts->width);
    for (size_t column = 0; column < parts->width; column++) {
        values[column] = means + column * count;
    }
    for (size_t part = 0; part < count; part++) {
        bool named = true;
        for (size_t key = key_count; key < parts->keys.column_count; key++) {
            named = named && !cell_is_missing(parts->keys.columns[key].cells[part]);
        }
        for (size_t column = 0; column < parts->width; column++) {
            means[column * count + part] =
                named ? moments_mean(&tally_at(parts, part, column)->moments) : NAN;
        }
    }
    tally_add(tally, &parts->keys, values);
}

void tally_free(Tally *tally) {
    for (size_t i = 0; i < tally->keys.row_count * tally->width; i++) {
        accumulator_free(&tally->accumulators[i]);
    }
    free(tally->accumulators);
    table_free(&tally->keys);
    groups_free(&tally->groups);
}
