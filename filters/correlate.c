/* correlate: how closely columns follow one another, with a p that holds for trials in sequence. */
#include "correlate/correlations.h"
#include "stream/filter.h"

static CorrelationSettings settings;
static bool running;
static int64_t every;

static const Option options[] = {
    {"y", "COLS", "the measures, such as band power", .list = &settings.y, .required = true},
    {"x", "COLS", "what each may follow, such as value", .list = &settings.x, .required = true},
    {"method", "spearman|pearson", "correlate ranks or values", "spearman",
     .choice = &settings.method},
    {"partial", "COLS", "columns to hold constant", .list = &settings.controls},
    {"running", NULL, "report from the rows so far, as they arrive", .flag = &running},
    {"every", "N", "rows of a group between running reports", .integer = &every, .positive = true},
    {0},
};

static Correlations correlations;

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    if (every && !running) {
        return FAIL_USAGE(err, "--every spaces running reports; add --running");
    }
    return inference_check(&settings.inference, err);
}

static bool start(Stage *stage, Table *table, Error *err) {
    return correlations_init(&correlations, &settings, table, &stage->by, err);
}

/* By default, reports on a long group thin out, so that together they cost a fixed multiple of
 * the last: a thousand for the first thousand rows, then 90 for each tenfold growth. */
static bool report_is_due(size_t rows) {
    if (every || rows <= 1000) {
        return !every || rows % (size_t)every == 0;
    }
    size_t spacing = 100;
    while (spacing * 100 < rows) {
        spacing *= 10;
    }
    return rows % spacing == 0;
}

static bool report(Stage *stage, Error *err) {
    Table *result = &correlations.result;
    inference_finish(&settings.inference, result);
    return stage_move_rows(stage, stage_prefixed(stage, "correlations"), result, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    Collection *collection = &correlations.collection;
    if (!collection_check(collection, table, err)) {
        return false;
    }
    for (size_t row = 0; row < table->row_count; row++) {
        size_t group = collection_add(collection, table, row, 0);
        if (running && report_is_due(collection->records[group].count)) {
            correlations_add_group(&correlations, group);
            if (!report(stage, err)) {
                return false;
            }
        }
    }
    return groups_check_count(&collection->groups, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    (void)table;
    const Collection *collection = &correlations.collection;
    for (size_t group = 0; group < collection->group_count; group++) {
        if (running && report_is_due(collection->records[group].count)) {
            continue;
        }
        correlations_add_group(&correlations, group);
        if ((running && !report(stage, err)) ||
            !stage_progress(stage, group + 1, collection->group_count, err)) {
            return false;
        }
    }
    return report(stage, err);
}

int main(int argc, char **argv) {
    const Filter filter = {
        .usage = {"correlate", "correlate and regress columns of a table", options,
                  inference_options(&settings.inference)},
        .main = "correlations",
        .setup = setup,
        .table = {.start = start, .flow = flow, .grouped = true},
        .drain = drain,
    };
    int status = filter_main(&filter, argc, argv);
    correlations_free(&correlations);
    return status;
}
