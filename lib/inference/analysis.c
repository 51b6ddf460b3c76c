#include "inference/analysis.h"

#include "base/memory.h"
#include "inference/correction.h"
#include "inference/trial_order.h"
#include "stats/significance.h"

enum { CELLS_BETWEEN_CHECKS = 4096 };

Column *analysis_column(const Analysis *analysis, const char *name) {
    size_t column = 0;
    table_has_exactly(&analysis->result, name, &column);
    return &analysis->result.columns[column];
}

static bool has_clusters(const Analysis *analysis) {
    const Collection *collection = &analysis->collection;
    return correction_has_clusters(&collection->grid, collection->inference->correction);
}

static void put_cluster(const Analysis *analysis, ResultRow *row, const Cluster *cluster,
                        size_t number) {
    const Table *layout = &analysis->collection.grid.layout;
    analysis->tests.put_names(analysis->tests.context, row, cluster->test);
    result_put(row, "cluster", (double)number);
    result_put(row, "mass", cluster->mass);
    result_put(row, "cells", (double)cluster->cell_count);
    result_put(row, "p", cluster->p);
    for (size_t a = 0; a < layout->axis_count; a++) {
        const Axis *axis = &layout->axes[a];
        result_put(row, row->is_heading ? intern_format("%s_first", axis->name) : "",
                   axis->values[cluster->first[a]]);
        result_put(row, row->is_heading ? intern_format("%s_last", axis->name) : "",
                   axis->values[cluster->last[a]]);
    }
}

static bool add_axes(Table *result, const Table *layout, Error *err) {
    for (size_t a = 0; a < layout->axis_count; a++) {
        table_show_axis(result, a);
    }
    /* With no rows, the columns of --across have no values to make axes of. */
    for (size_t c = layout->axis_count; c < layout->column_count; c++) {
        if (!results_add_column(result, layout->columns[c].name, layout->columns[c].unit, err)) {
            return false;
        }
    }
    return true;
}

static bool declare_tables(Analysis *analysis, const Table *input, Error *err) {
    const Tests *tests = &analysis->tests;
    const Collection *collection = &analysis->collection;
    const Table *layout = &collection->grid.layout;
    Table *result = &analysis->result;
    for (size_t a = 0; a < layout->axis_count; a++) {
        table_declare_axis(result, &layout->axes[a]);
    }
    ResultRow heading = results_heading(result, &collection->groups, input);
    if (!add_axes(result, layout, err)) {
        return false;
    }
    analysis->first_name = result->column_count;
    tests->put_names(tests->context, &heading, 0);
    analysis->first_result = result->column_count;
    heading.along = table_all_axes(result);
    tests->put_heading(tests->context, &heading);
    result_put_exact(&heading, "p_corrected", CELL_MISSING);
    if (!has_clusters(analysis)) {
        return results_check(&heading, err);
    }
    result_put(&heading, "cluster", CELL_MISSING);
    ResultRow cluster_heading = results_heading(&analysis->clusters, &collection->groups, input);
    put_cluster(analysis, &cluster_heading, &(Cluster){0}, 0);
    return results_check(&heading, err) && results_check(&cluster_heading, err);
}

bool analysis_start(Analysis *analysis, Tests tests, const Table *table, const ColumnUses *uses,
                    size_t label_count, const Inference *inference, Error *err) {
    analysis->tests = tests;
    return collection_init(&analysis->collection, table, uses, label_count, inference, err) &&
           (collection_makes_axes(&analysis->collection) || declare_tables(analysis, table, err));
}

/* Holm's correction needs no replicas, and loses little over a few columns. But it cannot pass a
 * shift test, whose p has a floor, and it loses much over the cells of a map. */
static NullScores scores_wanted(const Analysis *analysis, const CellReader *reader) {
    const Inference *inference = analysis->collection.inference;
    size_t cells = analysis->collection.grid.cell_count;
    if (inference->correction == CORRECT_FDR || cells * analysis->tests.count == 1) {
        return null_scores_new(0, 0);
    }
    size_t rows = reader->most_rows / size_max(1, reader->records->unit_count);
    size_t reach = shift_reach(rows, (size_t)inference->shifts);
    return null_scores_new(reach ? reach : SHIFT_LEAST_REACH,
                           cells > 1 ? (size_t)inference->resamples : 0);
}

typedef struct {
    const Stage *stage;
    size_t group;
    CellReader *reader;
    NullScores *scores;
    Correction *correction;
} GroupWork;

static bool add_test(Analysis *analysis, const GroupWork *work, size_t test, Error *err) {
    const Tests *tests = &analysis->tests;
    const CellGrid *grid = &analysis->collection.grid;
    ResultRow row = results_add_row(&analysis->result, &analysis->collection.groups, work->group);
    size_t row_number = row.index;
    row.column = analysis->first_name;
    tests->put_names(tests->context, &row, test);
    size_t done = (work->group * tests->count + test) * grid->cell_count;
    size_t total = analysis->collection.group_count * tests->count * grid->cell_count;
    for (size_t cell = 0; cell < grid->cell_count; cell++) {
        row.column = analysis->first_result;
        row.index = row_number * grid->cell_count + grid->indices[cell];
        work->scores->kind = NULL_NONE;
        cell_reader_seek(work->reader, cell);
        if (test == 0 && work->reader->rows_changed && !trial_order_check(work->reader, err)) {
            return false;
        }
        if (work->reader->count == 0) {
            table_absent(&analysis->result, row_number)[grid->indices[cell]] = 1;
        } else if (!tests->put_cell(tests->context, &row, test, work->reader, work->scores, err)) {
            return false;
        }
        correction_add(work->correction, test, cell, work->scores);
        if ((cell + 1) % CELLS_BETWEEN_CHECKS == 0 &&
            !stage_progress(work->stage, done + cell, total, err)) {
            return false;
        }
    }
    return true;
}

bool analysis_add_group(Analysis *analysis, const Stage *stage, size_t group, Error *err) {
    const Collection *collection = &analysis->collection;
    size_t first = analysis->result.row_count * collection->grid.cell_count;
    OWNED_BY(cell_reader_free) CellReader reader = cell_reader_of(collection, group);
    OWNED_BY(null_scores_free) NullScores scores = scores_wanted(analysis, &reader);
    OWNED_BY(correction_free)
    Correction correction = {.grid = &collection->grid,
                             .method = collection->inference->correction,
                             .test_count = analysis->tests.count};
    const GroupWork work = {stage, group, &reader, &scores, &correction};
    for (size_t test = 0; test < analysis->tests.count; test++) {
        if (!add_test(analysis, &work, test, err)) {
            return false;
        }
    }
    CorrectedColumns columns = {.p = analysis_column(analysis, "p")->cells + first,
                                .p_corrected =
                                    analysis_column(analysis, "p_corrected")->cells + first};
    if (has_clusters(analysis)) {
        columns.cluster = analysis_column(analysis, "cluster")->floats + first;
    }
    correction_finish(&correction, columns);
    for (size_t i = 0; i < correction.cluster_count; i++) {
        ResultRow row = results_add_row(&analysis->clusters, &collection->groups, group);
        put_cluster(analysis, &row, &correction.clusters[i], i + 1);
    }
    return true;
}

static void fill_holm_and_stars(Analysis *analysis) {
    static const char *const sources[] = {"p_corrected", "p", "p_holm", "p_naive"};
    size_t count = analysis->result.row_count * table_block_size(&analysis->result);
    significance_holm(analysis_column(analysis, "p")->cells, count,
                      analysis_column(analysis, "p_holm")->cells);
    const Cell *p =
        analysis_column(analysis, sources[analysis->collection.inference->stars])->cells;
    size_t stars = (size_t)(analysis_column(analysis, "stars") - analysis->result.columns);
    for (size_t i = 0; i < count; i++) {
        if (!isnan(p[i])) {
            ResultRow row = {.table = &analysis->result, .column = stars, .index = i};
            result_put_word(&row, "stars", significance_stars(p[i]));
        }
    }
}

bool analysis_report(Analysis *analysis, Stage *stage, Error *err) {
    fill_holm_and_stars(analysis);
    const char *stream = stage_prefixed(stage, analysis->tests.stream);
    return stage_move_rows(stage, stream, &analysis->result, err) &&
           (!has_clusters(analysis) ||
            stage_move_rows(stage, stage_prefixed(stage, "clusters"), &analysis->clusters, err));
}

bool analysis_finish(Analysis *analysis, Stage *stage, const Table *table, Error *err) {
    Collection *collection = &analysis->collection;
    if (!collection_check(collection, table, err)) {
        return false;
    }
    if (collection_makes_axes(collection) &&
        (!collection_complete(collection, table, err) || !declare_tables(analysis, table, err))) {
        return false;
    }
    for (size_t group = 0; group < collection->group_count; group++) {
        if (!analysis_add_group(analysis, stage, group, err) ||
            !stage_progress(stage, group + 1, collection->group_count, err)) {
            return false;
        }
    }
    spill_free(&collection->spill);
    return analysis_report(analysis, stage, err);
}

void analysis_free(Analysis *analysis) {
    collection_free(&analysis->collection);
    table_free(&analysis->result);
    table_free(&analysis->clusters);
}
