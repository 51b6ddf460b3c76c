#include "summarize/summary.h"

#include "base/limits.h"
#include "base/memory.h"
#include "cli/report.h"
#include "stats/ranks.h"
#include "summarize/block_summary.h"
#include "table/axes.h"
#include "table/results.h"

enum { BATCH_BYTES = 1 << 20, PIECE_ROWS = 2048 };

bool summary_init(Summary *summary, const SummarySettings *settings, Error *err) {
    *summary =
        (Summary){.settings = settings, .statistics = NEW(Statistic, settings->statistics.count)};
    for (size_t i = 0; i < settings->statistics.count; i++) {
        if (!statistic_parse(settings->statistics.items[i], &summary->statistics[i], err)) {
            return false;
        }
    }
    return true;
}

void summary_free(Summary *summary) {
    free(summary->statistics);
    free(summary->y_columns);
    free(summary->totals);
    names_free(&summary->keys);
    tally_free(&summary->tally);
    tally_free(&summary->of_trial);
    tally_free(&summary->trial_means);
    groups_free(&summary->runs);
    table_free(&summary->expanded);
    block_tally_free(&summary->blocks);
    block_tally_free(&summary->of_units);
    table_free(&summary->unit_means);
    table_free(&summary->result);
}

static bool add_result_column(Summary *summary, Column model, Error *err) {
    Table *result = &summary->result;
    if (!results_add_column(result, model.name, model.unit, err)) {
        return false;
    }
    result->columns[result->column_count - 1].is_axis = model.is_axis;
    table_store_column(result, result->column_count - 1, model.storage, model.along);
    return true;
}

/* `variable` is NULL for the long layout's columns, which serve every variable. */
static bool add_statistic_columns(Summary *summary, const Column *variable, Error *err) {
    const Names *statistics = &summary->settings->statistics;
    for (size_t i = 0; i < statistics->count; i++) {
        const char *name = statistic_name(summary->statistics[i]);
        bool has_unit = variable && summary->statistics[i] != STATISTIC_N;
        Column model = {variable ? intern_format("%s_%s", variable->name, name) : name,
                        has_unit ? variable->unit : "", .along = table_all_axes(&summary->result)};
        if (!add_result_column(summary, model, err)) {
            return false;
        }
    }
    return true;
}

static bool add_variable_column(Summary *summary, Error *err) {
    const Names *y = &summary->settings->y;
    Column model = {"variable", ""};
    if (summary->on_blocks) {
        OWNED Cell *names = NEW(Cell, y->count);
        for (size_t i = 0; i < y->count; i++) {
            names[i] = cell_label(y->items[i]);
        }
        model.along =
            table_declare_axis(&summary->result, &(Axis){"variable", "", y->count, names});
        model.storage = STORED_AXIS;
    }
    return add_result_column(summary, model, err) && table_check_axes(&summary->result, err);
}

static bool start_result(Summary *summary, const Table *table, const Table *keys, Error *err) {
    for (size_t a = 0; a < keys->axis_count; a++) {
        table_declare_axis(&summary->result, &keys->axes[a]);
    }
    for (size_t i = 0; i < summary->keys.count; i++) {
        if (!add_result_column(summary, keys->columns[i], err)) {
            return false;
        }
    }
    if (summary->settings->is_long) {
        return add_variable_column(summary, err) && add_statistic_columns(summary, NULL, err);
    }
    for (size_t i = 0; i < summary->settings->y.count; i++) {
        if (!add_statistic_columns(summary, &table->columns[summary->y_columns[i]], err)) {
            return false;
        }
    }
    return true;
}

/* Bins are closed on the right. Edges and centres are taken to nine places of the width, so that
 * 3 x 0.1 is in the bin that ends at 0.3, and 1.5 x 0.1 is written as 0.15. */
static void find_centres(const SummarySettings *settings, const double *values, size_t count,
                         Cell *centres) {
    double scale = pow(10, fmax(0, 9 - floor(log10(settings->width))));
    for (size_t i = 0; i < count; i++) {
        double bin = ceil((values[i] - settings->origin) / settings->width - 1e-9);
        double centre = settings->origin + (bin - 0.5) * settings->width;
        double rounded = fabs(centre * scale) < 1e15 ? rint(centre * scale) / scale : centre;
        centres[i] = isfinite(centre) ? rounded : CELL_MISSING;
    }
}

/* The table itself is passed on unchanged, so the centres go into a view of it. */
typedef struct {
    Table table;
    Column *columns;
    Axis axes[MAX_AXES];
    Cell *centres;
} BinnedView;

static void binned_view_free(BinnedView *view) {
    free(view->columns);
    free(view->centres);
}

static bool view_bins(BinnedView *view, const Summary *summary, const Table *table, Error *err) {
    view->table = *table;
    if (!summary->settings->bin) {
        return true;
    }
    const Column *binned = &table->columns[summary->bin_column];
    const Axis *axis = binned->along ? &table->axes[column_axis(binned)] : NULL;
    const double *values = axis ? axis->values : table_numbers(table, summary->bin_column, err);
    if (!values) {
        return false;
    }
    size_t count = axis ? axis->size : table->row_count;
    view->centres = NEW(Cell, count);
    find_centres(summary->settings, values, count, view->centres);
    if (axis) {
        view->table.axes = memcpy(view->axes, table->axes, table->axis_count * sizeof(Axis));
        view->axes[column_axis(binned)].values = view->centres;
    } else {
        view->columns = NEW(Column, table->column_count);
        view->table.columns =
            memcpy(view->columns, table->columns, table->column_count * sizeof(Column));
        view->columns[summary->bin_column].cells = view->centres;
    }
    return true;
}

/* Whether a trial can have several rows in one group. */
static bool pools_parts(const Summary *summary, const Table *table) {
    const Names *by = &summary->keys;
    size_t whole_keys = by->count - (summary->settings->bin != NULL);
    AxisSet pooled = table_all_axes(table);
    OWNED bool *is_key = NEW(bool, table->column_count);
    for (size_t i = 0, c = 0; i < whole_keys && table_means(table, by->items[i], &c); i++) {
        is_key[c] = true;
        pooled &= table->columns[c].storage == STORED_AXIS ? ~table->columns[c].along : ~0U;
    }
    bool pools = table_width(table, pooled) > 1;
    for (size_t c = 0; table->axis_count == 0 && c < table->column_count; c++) {
        pools |= table->columns[c].is_axis && !is_key[c];
    }
    return pools;
}

bool summary_start(Summary *summary, const Table *table, const Names *by, Error *err) {
    const SummarySettings *settings = summary->settings;
    summary->y_columns = NEW(size_t, settings->y.count);
    for (size_t i = 0; i < settings->y.count; i++) {
        if (!table_find(table, settings->y.items[i], &summary->y_columns[i], err)) {
            return false;
        }
    }
    names_add_all(&summary->keys, by);
    if (settings->bin) {
        if (!table_find(table, settings->bin, &summary->bin_column, err)) {
            return false;
        }
        names_add(&summary->keys, settings->bin);
    }
    OWNED_BY(names_free) Names keys_and_unit = {0};
    names_add_all(&keys_and_unit, &summary->keys);
    names_add_all(&keys_and_unit, &settings->unit);
    summary->sem_of_trials = summary_wants(summary, STATISTIC_SEM) && settings->unit.count == 0 &&
                             pools_parts(summary, table);
    if (summary->sem_of_trials && table->axis_count == 0) {
        WARN("these rows are parts of trials, so there is no SEM unless --unit names the trial");
    }
    summary->on_blocks = block_summary_suits(summary, table);
    if (summary->on_blocks) {
        OWNED_BY(binned_view_free) BinnedView view = {0};
        return view_bins(&view, summary, table, err) &&
               block_summary_start(summary, &view.table, &keys_and_unit, err) &&
               start_result(summary, table, &block_summary_tally(summary)->keys, err);
    }
    table_add_columns_of(&summary->expanded, table);
    return tally_init(&summary->tally, table, &keys_and_unit, settings->y.count,
                      summary_wants(summary, STATISTIC_MEDIAN) && settings->unit.count == 0, err) &&
           tally_init(&summary->of_trial, table, &summary->keys, settings->y.count, false, err) &&
           tally_init(&summary->trial_means, &summary->of_trial.keys, &summary->keys,
                      settings->y.count, false, err) &&
           groups_init(&summary->runs, table, &settings->accumulate, err) &&
           start_result(summary, table, &summary->tally.keys, err);
}

/* Points each column of `values` at its running totals, written to `storage`. */
static void accumulate(Summary *summary, const Table *table, const double **values,
                       double *storage) {
    size_t width = summary->settings->y.count;
    size_t rows = table->row_count;
    for (size_t row = 0; row < rows; row++) {
        size_t known = groups_count(&summary->runs);
        size_t run = groups_of_row(&summary->runs, table, row);
        if (run == known) {
            RESERVE(summary->totals, summary->totals_capacity, (run + 1) * width);
            memset(summary->totals + run * width, 0, width * sizeof(double));
        }
        for (size_t i = 0; i < width; i++) {
            double *total = &summary->totals[run * width + i];
            bool counts = isfinite(values[i][row]);
            *total += counts ? values[i][row] : 0;
            storage[i * rows + row] = counts ? *total : NAN;
        }
    }
    for (size_t i = 0; i < width; i++) {
        values[i] = storage + i * rows;
    }
}

static void count_unnamed(Summary *summary, const Table *table) {
    const Names *unit = &summary->settings->unit;
    for (size_t i = 0, c = 0; i < unit->count && table_means(table, unit->items[i], &c); i++) {
        for (size_t row = 0; !table->columns[c].along && row < table->row_count; row++) {
            summary->unnamed_count += cell_is_missing(table->columns[c].cells[row]);
        }
    }
}

/* `also` is a further tally for them, or NULL. */
static bool add_rows(Summary *summary, const Table *table, Tally *also, Error *err) {
    const SummarySettings *settings = summary->settings;
    OWNED const double **values = NEW(const double *, settings->y.count);
    for (size_t i = 0; i < settings->y.count; i++) {
        values[i] = table_numbers(table, summary->y_columns[i], err);
        if (!values[i]) {
            return false;
        }
    }
    OWNED double *totals = NULL;
    if (settings->accumulate.count) {
        totals = NEW(double, settings->y.count * table->row_count);
        accumulate(summary, table, values, totals);
    }
    OWNED_BY(binned_view_free) BinnedView view = {0};
    if (!view_bins(&view, summary, table, err)) {
        return false;
    }
    tally_add(&summary->tally, &view.table, values);
    if (also) {
        tally_add(also, &view.table, values);
    }
    return groups_check_count(&summary->tally.groups, err);
}

static bool add_long_rows(Summary *summary, const Table *table, size_t row, Error *err) {
    Table *expanded = &summary->expanded;
    Tally *of_trial = summary->sem_of_trials ? &summary->of_trial : NULL;
    size_t size = table_block_size(table);
    for (size_t done = 0; done < size; done += PIECE_ROWS) {
        table_drop_rows(expanded, expanded->row_count);
        table_expand(table, row * size + done, size_min(size - done, PIECE_ROWS), expanded);
        if (!add_rows(summary, expanded, of_trial, err)) {
            return false;
        }
    }
    if (!of_trial) {
        return true;
    }
    tally_add_means(&summary->trial_means, of_trial, summary->keys.count);
    tally_free(of_trial);
    return tally_init(of_trial, table, &summary->keys, summary->settings->y.count, false, err);
}

bool summary_add(Summary *summary, const Table *table, Error *err) {
    count_unnamed(summary, table);
    if (summary->on_blocks) {
        OWNED_BY(binned_view_free) BinnedView view = {0};
        return view_bins(&view, summary, table, err) &&
               block_tally_add(&summary->blocks, &view.table, err);
    }
    if (table->axis_count == 0) {
        return add_rows(summary, table, NULL, err);
    }
    bool ok = true;
    for (size_t row = 0; ok && row < table->row_count; row++) {
        ok = add_long_rows(summary, table, row, err);
    }
    return ok;
}

static bool tally_unit_means(const Summary *summary, Tally *tally, Error *err) {
    const Tally *units = &summary->tally;
    if (!tally_init(tally, &units->keys, &summary->keys, units->width,
                    summary_wants(summary, STATISTIC_MEDIAN), err)) {
        return false;
    }
    tally_add_means(tally, units, summary->keys.count);
    return true;
}

/* The trials' means have the same groups, unless the trials could not be told apart. */
static double statistic_of(const Summary *summary, const Tally *tally, size_t group,
                           size_t variable, Statistic statistic) {
    tally = statistic == STATISTIC_SEM && summary->sem_of_trials ? &summary->trial_means : tally;
    return group < tally->keys.row_count
               ? accumulator_statistic(tally_at(tally, group, variable), statistic)
               : NAN;
}

/* The order of the result's groups: as they came, but for bins ascending within each series. */
static size_t *order_groups(const Summary *summary, const Table *keys, Groups *series) {
    size_t count = keys->row_count;
    OWNED double *values = NEW(double, count);
    if (!summary->settings->bin || keys->columns[keys->column_count - 1].along) {
        return ranks_order(values, count);
    }
    OWNED double *series_numbers = NEW(double, count);
    for (size_t group = 0; group < count; group++) {
        Cell centre = keys->columns[keys->column_count - 1].cells[group];
        values[group] = isnan(centre) ? INFINITY : centre;
        series_numbers[group] = (double)groups_of_row(series, keys, group);
    }
    OWNED size_t *by_bin = ranks_order(values, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = series_numbers[by_bin[i]];
    }
    size_t *order = ranks_order(values, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = by_bin[order[i]];
    }
    return order;
}

/* `sums` has each variable's sum of means over the earlier groups of the same series. */
static void add_result_rows(Summary *summary, const Tally *tally, size_t group, double *sums) {
    const SummarySettings *settings = summary->settings;
    Table *result = &summary->result;
    size_t row = 0;
    size_t column = 0;
    for (size_t variable = 0; variable < tally->width; variable++) {
        if (variable == 0 || settings->is_long) {
            row = groups_add_result_row(&tally->groups, group, result);
            column = summary->keys.count;
        }
        if (settings->is_long) {
            result->columns[column++].cells[row] = cell_label(settings->y.items[variable]);
        }
        for (size_t i = 0; i < settings->statistics.count; i++) {
            Statistic statistic = summary->statistics[i];
            double value = statistic_of(summary, tally, group, variable, statistic);
            if (statistic == STATISTIC_CUMSUM && !isnan(value)) {
                value = sums[variable] += value;
            }
            result->columns[column++].cells[row] = value;
        }
    }
}

/* A series is the groups that differ only in the last key. */
static bool find_series(const Summary *summary, const Table *keys, Groups *series, Error *err) {
    OWNED_BY(names_free) Names names = {0};
    for (size_t i = 0; i + 1 < summary->keys.count; i++) {
        if (!keys->columns[i].along) {
            names_add(&names, keys->columns[i].name);
        }
    }
    return groups_init(series, keys, &names, err);
}

static bool write_blocks(Summary *summary, Stage *stage, const char *name, Error *err) {
    const Table *keys = &block_summary_tally(summary)->keys;
    Table *result = &summary->result;
    OWNED_BY(groups_free) Groups series = {0};
    if (!block_summary_average_units(summary, err) || !find_series(summary, keys, &series, err)) {
        return false;
    }
    OWNED size_t *order = order_groups(summary, keys, &series);
    bool ok = true;
    for (size_t i = 0; ok && i < keys->row_count; i++) {
        ok = block_summary_add_row(summary, order[i], err) &&
             (result->row_count * table_block_bytes(result) < BATCH_BYTES ||
              stage_move_rows(stage, name, result, err));
    }
    return ok && stage_move_rows(stage, name, result, err);
}

static bool write_rows(Summary *summary, Stage *stage, const char *name, Error *err) {
    OWNED_BY(tally_free) Tally of_units = {0};
    OWNED_BY(groups_free) Groups series = {0};
    const Tally *tally = summary->settings->unit.count ? &of_units : &summary->tally;
    if ((tally == &of_units && !tally_unit_means(summary, &of_units, err)) ||
        !find_series(summary, &tally->keys, &series, err)) {
        return false;
    }
    OWNED size_t *order = order_groups(summary, &tally->keys, &series);
    OWNED double *sums = NEW(double, tally->keys.row_count * tally->width);
    for (size_t i = 0; i < tally->keys.row_count; i++) {
        size_t number = groups_of_row(&series, &tally->keys, order[i]);
        add_result_rows(summary, tally, order[i], sums + number * tally->width);
    }
    return stage_move_rows(stage, name, &summary->result, err);
}

bool summary_write(Summary *summary, Stage *stage, const char *name, Error *err) {
    if (summary->unnamed_count > 0) {
        WARN("--unit is blank in %zu rows, which are left out; if it was typed once for each "
             "block, fill it in with derive's fill()",
             summary->unnamed_count);
    }
    return summary->on_blocks ? write_blocks(summary, stage, name, err)
                              : write_rows(summary, stage, name, err);
}
