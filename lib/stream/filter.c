#include "stream/filter.h"

#include "base/memory.h"
#include "stream/held.h"
#include "stream/program.h"
#include "table/patterns.h"
#include "table/where.h"

typedef enum { AWAITED, FLOWING, ENDED } Phase;

typedef struct {
    const Filter *filter;
    Stage *stage;
    Modes modes;
    bool drained;

    Phase signal_phase;
    Signal signal; /* as the filter writes it */
    HeldDetector *detector;
    bool in_stretch;

    Phase table_phase;
    Table table;
    size_t rows_read;
    Where where;
    const char *held_gap; /* a gap in a held table, passed on after its rows */
} Loop;

/* Writes a frame of the filter's own signal or table, after the model of one that it read. */
static bool put_like(Loop *loop, const Frame *model, Error *err) {
    Frame frame = *model;
    frame.bytes = NULL;
    frame.signal = model->signal ? &loop->signal : NULL;
    frame.table = model->table ? &loop->table : NULL;
    return stage_put(loop->stage, &frame, err);
}

static bool flow_blocks(Loop *loop, DecidedRows rows, Error *err) {
    for (const Block *block = rows.blocks; block < rows.blocks + COUNT_OF(rows.blocks); block++) {
        if (block->count > 0 && !loop->filter->signal.flow(loop->stage, block, err)) {
            return false;
        }
    }
    return true;
}

static bool finish_stretch(Loop *loop, Error *err) {
    const SignalSteps *steps = &loop->filter->signal;
    bool begun = loop->in_stretch;
    loop->in_stretch = false;
    return !begun || (flow_blocks(loop, held_detector_finish(loop->detector), err) &&
                      (!steps->finish_stretch || steps->finish_stretch(loop->stage, err)));
}

static bool take_signal(Loop *loop, const Frame *frame, Error *err) {
    const SignalSteps *steps = &loop->filter->signal;
    Stage *stage = loop->stage;
    bool writes = !steps->consumes && !loop->modes.keeps_signal;
    switch (frame->kind) {
    case FRAME_SIGNAL:
        loop->signal_phase = FLOWING;
        loop->signal = signal_copy(frame->signal);
        if (!steps->start(stage, frame->signal, &loop->signal, err)) {
            return false;
        }
        loop->detector = held_detector_new(frame->signal, steps->draws_on);
        return !writes || put_like(loop, frame, err);
    case FRAME_SAMPLES:
        loop->in_stretch = true;
        return flow_blocks(loop, held_detector_run(loop->detector, &frame->block), err);
    case FRAME_GAP:
        stage->gap = frame->text;
        return finish_stretch(loop, err) &&
               (!writes || loop->modes.holds_signal || put_like(loop, frame, err));
    case FRAME_END:
        loop->signal_phase = ENDED;
        stage->gap = NULL;
        return finish_stretch(loop, err);
    default:
        return true;
    }
}

static bool pass_rows(Loop *loop, Error *err) {
    Stage *stage = loop->stage;
    return loop->modes.consumes_table || stage_put_rows(stage, stage->table, &loop->table, err);
}

static void expand_patterns(const Option *options, const Table *table) {
    for (const Option *option = options; option && option->help; option++) {
        if (option->list && strcmp(option->value, "COLS") == 0 && !option->matches_output) {
            patterns_expand(option->list, table);
        }
    }
}

static bool start_table(Loop *loop, const Frame *frame, Error *err) {
    Stage *stage = loop->stage;
    loop->table_phase = FLOWING;
    (loop->filter->table.blocks ? table_add_layout_of : table_add_columns_of)(&loop->table,
                                                                              frame->table);
    expand_patterns(loop->filter->usage.options, &loop->table);
    expand_patterns(loop->filter->usage.more_options, &loop->table);
    patterns_expand(&stage->by, &loop->table);
    return where_start(&loop->where, stage->where, &stage->by, &loop->table, err) &&
           loop->filter->table.start(stage, &loop->table, err) &&
           (loop->modes.holds_table || pass_rows(loop, err));
}

static bool flow_rows(Loop *loop, Error *err) {
    Table *table = &loop->table;
    if (loop->modes.holds_table) {
        return true;
    }
    table->rows_before = loop->rows_read;
    loop->rows_read += table->row_count;
    bool ok = where_select(&loop->where, table, err) &&
              loop->filter->table.flow(loop->stage, table, err) && pass_rows(loop, err);
    table_drop_rows(table, table->row_count);
    return ok;
}

/* Rows are decoded in place, unless they have to be expanded or their axes cut. */
static bool take_rows(Loop *loop, Table *given, Error *err) {
    Inlet *inlet = loop->stage->inlet;
    if (given->axis_count == loop->table.axis_count && !loop->where.cuts_axes) {
        return inlet_rows(inlet, &loop->table, err) && flow_rows(loop, err);
    }
    bool ok = inlet_rows(inlet, given, err);
    if (ok && loop->where.cuts_axes) {
        where_add_rows(&loop->where, given, &loop->table);
        return flow_rows(loop, err);
    }
    for (size_t position = 0; ok && table_expand_next(given, &position, &loop->table);) {
        ok = flow_rows(loop, err);
    }
    return ok;
}

static bool take_table(Loop *loop, const Frame *frame, Error *err) {
    const TableSteps *steps = &loop->filter->table;
    Stage *stage = loop->stage;
    switch (frame->kind) {
    case FRAME_TABLE:
        return start_table(loop, frame, err);
    case FRAME_ROWS:
        return take_rows(loop, frame->table, err);
    case FRAME_GAP:
        loop->held_gap = loop->modes.holds_table ? frame->text : NULL;
        return loop->modes.holds_table || loop->modes.reads_table ||
               (steps->gap ? steps->gap(stage, frame->text, err) : put_like(loop, frame, err));
    case FRAME_MARK:
        return (!steps->mark || steps->mark(stage, frame->mark, err)) &&
               (loop->modes.holds_table || loop->modes.consumes_table ||
                put_like(loop, frame, err));
    default:
        loop->table_phase = ENDED;
        if (loop->modes.holds_table && !where_select(&loop->where, &loop->table, err)) {
            return false;
        }
        where_report(&loop->where);
        return !steps->end || steps->end(stage, err);
    }
}

static bool drain(Loop *loop, Error *err) {
    Stage *stage = loop->stage;
    loop->drained = true;
    if (loop->filter->drain && !loop->filter->drain(stage, &loop->table, err)) {
        return false;
    }
    Frame gap = {
        .kind = FRAME_GAP, .stream = stage->table, .table = &loop->table, .text = loop->held_gap};
    return (!stage->table || !loop->modes.holds_table || pass_rows(loop, err)) &&
           (!gap.text || stage_put(stage, &gap, err)) && outlet_end_own(stage->outlet, err);
}

static bool take_frame(Loop *loop, const Frame *frame, Error *err) {
    const Filter *filter = loop->filter;
    Stage *stage = loop->stage;
    bool ok;
    if (frame->signal && frame->stream == stage->signal) {
        /* Results go before the block that completed them, so that they never lag by a block. */
        ok = take_signal(loop, frame, err) &&
             (!loop->modes.keeps_signal || stage_put(stage, frame, err));
    } else if (frame->table && frame->stream == stage->table) {
        ok = take_table(loop, frame, err) &&
             (!loop->modes.reads_table || stage_put(stage, frame, err));
    } else {
        return (!filter->side || filter->side(stage, frame, err)) &&
               ((filter->withholds && filter->withholds(frame)) || stage_put(stage, frame, err));
    }
    bool finished = loop->signal_phase == ENDED && loop->table_phase == ENDED;
    return ok && (!finished || filter->side || drain(loop, err));
}

static bool take_close(Loop *loop, Error *err) {
    const Stage *stage = loop->stage;
    const char *streams = inlet_stream_names(stage->inlet);
    if (loop->signal_phase == AWAITED) {
        return FAIL(err,
                    "the input has no signal '%s', but has %s; name one with -s, pass it on with "
                    "--keep-signal, or make one of a table with acquire --rate",
                    stage->signal, streams);
    }
    if (loop->table_phase == AWAITED) {
        return FAIL(err, "the input has no table '%s', but has %s; name one with -t", stage->table,
                    streams);
    }
    return loop->drained || drain(loop, err);
}

static bool run_loop(Loop *loop, Error *err) {
    Frame frame;
    while (inlet_next(loop->stage->inlet, &frame, err)) {
        if (frame.kind == FRAME_CLOSE) {
            return take_close(loop, err);
        }
        if (!take_frame(loop, &frame, err)) {
            break;
        }
    }
    return false;
}

static bool open_stage(Stage *stage, const Filter *filter, Error *err) {
    stage->opening.main = filter->main ? stage_prefixed(stage, filter->main) : NULL;
    if (filter->setup && !filter->setup(stage, err)) {
        return false;
    }
    stage->signal = stage->signal ? intern(stage->signal) : NULL;
    stage->table = stage->table ? intern(stage->table) : NULL;
    if (!stage->opening.main) {
        stage->opening.main = stage->table ? stage->table : stage->signal;
    }
    Frame opening;
    return program_open_input(stage, &opening, err) && program_open_output(stage, err);
}

static Modes modes_of(const Filter *filter, const Stage *stage) {
    Modes modes = filter->modes ? filter->modes(stage) : (Modes){0};
    modes.holds_table = modes.holds_table || !filter->table.flow;
    modes.reads_table =
        modes.reads_table && !stage->where && !modes.holds_table && !modes.consumes_table;
    modes.consumes_table = modes.consumes_table || modes.reads_table;
    return modes;
}

static bool run(Stage *stage, const void *filter, Error *err) {
    if (!open_stage(stage, filter, err)) {
        return false;
    }
    inlet_serve(stage->inlet, stage->outlet);
    Loop loop = {
        .filter = filter,
        .stage = stage,
        .modes = modes_of(filter, stage),
        .signal_phase = stage->signal ? AWAITED : ENDED,
        .table_phase = stage->table ? AWAITED : ENDED,
    };
    bool ok = run_loop(&loop, err);
    signal_free(&loop.signal);
    held_detector_free(loop.detector);
    table_free(&loop.table);
    where_free(&loop.where);
    return ok;
}

int filter_main(const Filter *filter, int argc, char **argv) {
    Stage stage = {0};
    Option common[6] = {0};
    Option *option = common;
    if (filter->signal.start) {
        *option++ = (Option){"signal",
                             "NAME",
                             "the signal to work on",
                             .letter = 's',
                             .initial = "signal",
                             .text = &stage.signal};
    }
    if (filter->table.start) {
        const char *initial = filter->table.initial ? filter->table.initial : "trials";
        *option++ = (Option){"table",
                             "NAME",
                             "the table to work on",
                             .letter = 't',
                             .initial = initial,
                             .text = &stage.table};
        *option++ =
            (Option){"where", "EXPR", "keep only the rows where this holds, as in derive(1)",
                     .text = &stage.where};
        *option++ = (Option){"prefix", "P", "put P before the name of each new column and table",
                             .text = &stage.prefix};
    }
    if (filter->table.grouped) {
        *option =
            (Option){"by", "COLS", "treat each group of rows with equal values here on its own",
                     .list = &stage.by};
    }
    Program program = {&filter->usage, common, .reads = true, .writes = true, run, filter};
    return program_main(&program, &stage, argc, argv);
}
