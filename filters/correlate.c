/* correlate: how closely columns follow one another, with a p that holds for trials in sequence. */
#include "correlate/correlations.h"
#include "correlate/running.h"
#include "stream/filter.h"

static CorrelationSettings settings;

static const Option options[] = {
    {"y", "COLS", "the measures, such as band power", .list = &settings.y, .required = true},
    {"x", "COLS", "what each may follow, such as value", .list = &settings.x, .required = true},
    {"method", "spearman|pearson", "correlate ranks or values", "spearman",
     .choice = &settings.method},
    {"partial", "COLS", "columns of numbers or labels to hold constant",
     .list = &settings.controls},
    {"factor", "COLS", "the same, taking numbers as labels", .list = &settings.factors},
    {"joint", NULL, "put all x in one regression, each with the others held constant",
     .flag = &settings.joint},
    {"running", NULL, "report from the rows so far, as they arrive", .flag = &settings.running},
    {"every", "N", "rows of a group between running reports", .integer = &settings.every,
     .positive = true},
    {0},
};

static Correlations correlations;
static RunningReports running;

static bool setup(Stage *stage, Error *err) {
    if (settings.every && !settings.running) {
        return FAIL_USAGE(err, "--every spaces running reports; add --running");
    }
    if (settings.running && settings.inference.across.count) {
        return FAIL_USAGE(err, "--across needs the whole table; with --running, use --by");
    }
    running = (RunningReports){
        .analysis = &correlations.analysis, .stage = stage, .every = (size_t)settings.every};
    return inference_check(&settings.inference, err);
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.consumes_table = settings.inference.drop_input, .reads_table = true};
}

static bool start(Stage *stage, Table *table, Error *err) {
    return correlations_init(&correlations, &settings, table, &stage->by, err);
}

static bool collect(void *collection, const Table *rows, Error *err) {
    for (size_t row = 0; row < rows->row_count; row++) {
        size_t group;
        if (!collection_add(collection, rows, row, 0, &group, err) ||
            (settings.running && !running_step(&running, group, err))) {
            return false;
        }
    }
    return true;
}

static bool flow(Stage *stage, Table *table, Error *err) {
    (void)stage;
    Collection *collection = &correlations.analysis.collection;
    return collection_read(collection, table, collect, collection, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    Analysis *analysis = &correlations.analysis;
    return settings.running ? collection_check(&analysis->collection, table, err) &&
                                  running_finish(&running, err)
                            : analysis_finish(analysis, stage, table, err);
}

int main(int argc, char **argv) {
    const Filter filter = {
        .usage = {"correlate", "correlate and regress columns of a table", options,
                  inference_options(&settings.inference)},
        .main = "correlations",
        .setup = setup,
        .modes = modes,
        .table = {.start = start, .flow = flow, .grouped = true, .blocks = true},
        .drain = drain,
    };
    int status = filter_main(&filter, argc, argv);
    running_free(&running);
    correlations_free(&correlations);
    return status;
}
