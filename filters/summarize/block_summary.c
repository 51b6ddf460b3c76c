#include "summarize/block_summary.h"

#include "base/memory.h"
#include "table/axes.h"

/* The axes among the named columns. False if one varies along axes without being one. */
static bool find_axes(const Table *table, const Names *names, AxisSet *axes) {
    for (size_t i = 0, c = 0; i < names->count; i++) {
        if (!table_has(table, names->items[i], &c) ||
            (table->columns[c].along && table->columns[c].storage != STORED_AXIS)) {
            return false;
        }
        *axes |= table->columns[c].along;
    }
    return true;
}

bool block_summary_suits(const Summary *summary, const Table *table) {
    const SummarySettings *settings = summary->settings;
    AxisSet grouped = 0;
    AxisSet units = 0;
    if (table->axis_count == 0 || settings->accumulate.count > 0 ||
        summary_wants(summary, STATISTIC_CUMSUM) || !find_axes(table, &summary->keys, &grouped) ||
        !find_axes(table, &settings->unit, &units)) {
        return false;
    }
    const Column *binned = settings->bin ? &table->columns[summary->bin_column] : NULL;
    bool bins_axis = binned && binned->along;
    if (bins_axis && !axis_ascends(&table->axes[column_axis(binned)])) {
        return false;
    }
    bool pools =
        settings->unit.count > 0 ? units != 0 : grouped != table_all_axes(table) || bins_axis;
    return !pools || !summary_wants(summary, STATISTIC_MEDIAN);
}

bool block_summary_start(Summary *summary, const Table *table, const Names *keys_and_unit,
                         Error *err) {
    size_t count = summary->settings->y.count;
    bool has_units = summary->settings->unit.count > 0;
    TallyNeeds extras = {summary_wants(summary, STATISTIC_MIN) ||
                             summary_wants(summary, STATISTIC_MAX),
                         summary_wants(summary, STATISTIC_MEDIAN), summary->sem_of_trials};
    if (!block_tally_init(&summary->blocks, table, keys_and_unit, summary->y_columns, count,
                          has_units ? (TallyNeeds){0} : extras, err)) {
        return false;
    }
    Table *means = &summary->unit_means;
    OWNED size_t *columns = NEW(size_t, count);
    table_add_layout_of(means, &summary->blocks.keys);
    for (size_t i = 0; i < count; i++) {
        columns[i] = table_add_cells(means, "", "", table_all_axes(means));
    }
    return !has_units ||
           block_tally_init(&summary->of_units, means, &summary->keys, columns, count, extras, err);
}

const BlockTally *block_summary_tally(const Summary *summary) {
    return summary->settings->unit.count > 0 ? &summary->of_units : &summary->blocks;
}

bool block_summary_average_units(Summary *summary, Error *err) {
    const BlockTally *units = &summary->blocks;
    Table *means = &summary->unit_means;
    size_t key_count = units->keys.column_count;
    size_t count = summary->settings->unit.count > 0 ? units->keys.row_count : 0;
    bool ok = true;
    for (size_t unit = 0; ok && unit < count; unit++) {
        table_drop_rows(means, means->row_count);
        block_tally_add_row(units, unit, means);
        bool named = true;
        for (size_t key = summary->keys.count; key < key_count; key++) {
            named &= means->columns[key].along || !cell_is_missing(means->columns[key].cells[0]);
        }
        for (size_t i = 0; ok && named && i < units->column_count; i++) {
            ok = block_tally_statistic(units, unit, i, STATISTIC_MEAN,
                                       means->columns[key_count + i].cells, 1, err);
        }
        ok = ok && block_tally_add(&summary->of_units, means, err);
    }
    return ok;
}

bool block_summary_add_row(Summary *summary, size_t group, Error *err) {
    const SummarySettings *settings = summary->settings;
    const BlockTally *tally = block_summary_tally(summary);
    Table *result = &summary->result;
    size_t first = block_tally_add_row(tally, group, result) * table_block_size(result);
    size_t count = settings->statistics.count;
    bool ok = true;
    for (size_t y = 0; y < settings->y.count; y++) {
        Column *columns =
            result->columns + summary->keys.count + (settings->is_long ? 1 : y * count);
        for (size_t i = 0; ok && i < count; i++) {
            ok = block_tally_statistic(tally, group, y, summary->statistics[i],
                                       columns[i].cells + first + (settings->is_long ? y : 0),
                                       settings->is_long ? settings->y.count : 1, err);
        }
    }
    return ok;
}
