#include "epochs/epoch_filter.h"

#include "base/memory.h"
#include "cli/report.h"
#include "epochs/event_locked.h"
#include "epochs/sliding.h"
#include "stream/filter.h"

static const EpochFilter *program;
static Cutter cutter;
static Locked locked; /* with --at */
static Sliding sliding;

static bool setup(Stage *stage, Error *err) {
    const EpochSettings *settings = program->settings;
    EpochMeasure *measure = program->setup(stage, err);
    if (!measure) {
        return false;
    }
    cutter = (Cutter){settings, measure, .results.stage = stage};
    if (!settings->at && stage->where) {
        return FAIL_USAGE(err, "--where chooses rows of a table; add --at");
    }
    stage->table = settings->at ? stage->table : NULL;
    stage->signal = measure->side ? NULL : stage->signal;
    stage->opening.main = measure->table ? stage_prefixed(stage, measure->table) : NULL;
    cutter.results.stream = measure->table ? stage->opening.main : intern(stage->table);
    if (settings->at) {
        locked_init(&locked, &cutter);
    }
    return true;
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.consumes_table = !cutter.measure->table,
                   .keeps_signal = cutter.settings->keep_signal};
}

/* The results are declared once both the trials and what is measured are known. */
static bool declare_when_ready(Error *err) {
    EpochMeasure *measure = cutter.measure;
    ResultTable *results = &cutter.results;
    const Table *trials = cutter.settings->at ? &locked.rows : &sliding.times;
    bool known = measure->side ? measure->reached.clock > 0 : cutter.sampler.signal != NULL;
    if (results->declared || !known || trials->column_count == 0) {
        return true;
    }
    results->declared = true;
    return measure->declare(measure, results, trials, err) &&
           stage_put_rows(results->stage, results->stream, &results->table, err);
}

static bool start_signal(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)stage;
    (void)out;
    EpochMeasure *measure = cutter.measure;
    bool slides = !cutter.settings->at;
    if (slides) {
        sliding_init(&sliding, &cutter, in);
    }
    WindowSeries *models = slides ? &sliding.next : locked.models;
    if (measure->adjust) {
        measure->adjust(measure, in, models);
    }
    return sampler_init(&cutter.sampler, in, models, slides ? 1 : locked.kind_count, err) &&
           measure->start(measure, &cutter.sampler, err) && declare_when_ready(err);
}

static bool take_block(Stage *stage, const Block *block, Error *err) {
    (void)stage;
    return cutter.settings->at ? locked_take_block(&locked, *block, err)
                               : sliding_take_block(&sliding, *block, err);
}

static bool finish_stretch(Stage *stage, Error *err) {
    (void)stage;
    cutter.sampler.in_stretch = false;
    return cutter.settings->at || sliding_finish_stretch(&sliding, err);
}

/* The loop passes on a gap in the trials under its own table's columns, so that needs them all. */
static bool add_columns(Stage *stage, Table *table, Error *err) {
    ResultTable model = {.stage = stage};
    bool ok = cutter.measure->declare(cutter.measure, &model, table, err);
    for (size_t c = table->column_count; ok && c < model.table.column_count; c++) {
        table_add_column_like(table, &model.table.columns[c]);
    }
    table_free(&model.table);
    return ok;
}

static bool start_table(Stage *stage, Table *table, Error *err) {
    return locked_start_table(&locked, table, err) &&
           (cutter.measure->table || add_columns(stage, table, err)) && declare_when_ready(err);
}

static bool take_rows(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return locked_take_rows(&locked, table, err);
}

static bool take_mark(Stage *stage, Mark mark, Error *err) {
    (void)stage;
    return locked_take_mark(&locked, mark, err);
}

static bool end_table(Stage *stage, Error *err) {
    (void)stage;
    (void)err;
    locked.table_ended = true;
    return true;
}

static bool take_side(Stage *stage, const Frame *frame, Error *err) {
    EpochMeasure *measure = cutter.measure;
    return !measure->side || (measure->side(measure, stage, frame, err) &&
                              declare_when_ready(err) && locked_catch_up(&locked, err));
}

static void warn_if_blank(void) {
    const size_t *counts = cutter.main_counts;
    EpochStatus commonest = epoch_status_commonest(counts);
    if (counts[EPOCH_OK] == 0 && commonest != EPOCH_OK) {
        WARN("no row has any %s, mostly for the reason '%s'; see STATUS in man epoch",
             cutter.measure->what, epoch_status_name(commonest));
    } else if (counts[commonest] == 0 && !cutter.settings->at) {
        WARN(
            "no window fits within an unbroken stretch of the signal; shorten --window or --every");
    }
}

static bool drain(Stage *stage, Table *table, Error *err) {
    (void)table;
    EpochMeasure *measure = cutter.measure;
    if (measure->side && !take_side(stage, &(Frame){.kind = FRAME_CLOSE}, err)) {
        return false;
    }
    if ((cutter.settings->at && !locked_drain(&locked, err)) ||
        (measure->finish && !measure->finish(measure, &cutter.results, err))) {
        return false;
    }
    sampler_warn_of_held(&cutter.sampler);
    if (!locked_warn(&locked)) {
        warn_if_blank();
    }
    return result_table_flush(&cutter.results, err);
}

int epoch_filter_main(const EpochFilter *epoch_filter, int argc, char **argv) {
    program = epoch_filter;
    const Filter filter = {
        .usage = program->usage,
        .setup = setup,
        .modes = modes,
        .signal = {start_signal, take_block, finish_stretch, .consumes = true},
        .table = {start_table, take_rows, take_mark, end_table, .grouped = program->grouped},
        .side = program->reads_tables ? take_side : NULL,
        .drain = drain,
    };
    int status = filter_main(&filter, argc, argv);
    locked_free(&locked);
    sliding_free(&sliding);
    sampler_free(&cutter.sampler);
    table_free(&cutter.results.table);
    if (cutter.measure) {
        cutter.measure->free(cutter.measure);
    }
    return status;
}
