#include "stream/stage.h"

#include "base/interrupt.h"
#include "cli/report.h"

const char *stage_prefixed(const Stage *stage, const char *name) {
    return intern_format("%s%s", stage->prefix ? stage->prefix : "", name);
}

const char *stage_new_name(const Stage *stage, const Table *table, const char *name, Error *err) {
    const char *full_name = stage_prefixed(stage, name);
    if (table_has_exactly(table, full_name, NULL)) {
        error_set(err, ERROR_DATA,
                  "the table already has a column '%s'; give --prefix to keep both", full_name);
        return NULL;
    }
    return full_name;
}

bool stage_add_column(const Stage *stage, Table *table, const char *name, const char *unit,
                      size_t *column, Error *err) {
    const char *full_name = stage_new_name(stage, table, name, err);
    if (full_name) {
        *column = table_add_column(table, full_name, unit);
    }
    return full_name != NULL;
}

static bool check_interrupt(const Stage *stage, Error *err) {
    return stage->opening.live || !interrupt_requested() || FAIL(err, "interrupted");
}

bool stage_put(Stage *stage, const Frame *frame, Error *err) {
    /* A filter leaves Ctrl-C to the head of its pipeline. */
    return (stage->inlet || check_interrupt(stage, err)) && outlet_put(stage->outlet, frame, err);
}

bool stage_put_rows(Stage *stage, const char *stream, Table *rows, Error *err) {
    return stage_put(stage, &(Frame){.kind = FRAME_ROWS, .stream = stream, .table = rows}, err);
}

bool stage_move_rows(Stage *stage, const char *stream, Table *rows, Error *err) {
    const bool put = stage_put_rows(stage, stream, rows, err);
    table_drop_rows(rows, rows->row_count);
    return put;
}

bool stage_put_block(Stage *stage, const char *stream, const Signal *signal, const Block *block,
                     Error *err) {
    Frame frame = {.kind = FRAME_SAMPLES, .stream = stream, .signal = signal, .block = *block};
    return stage_put(stage, &frame, err);
}

bool stage_progress(const Stage *stage, size_t done, size_t total, Error *err) {
    report_progress(done, total);
    return check_interrupt(stage, err);
}
