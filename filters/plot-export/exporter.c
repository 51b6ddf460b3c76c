#include "plot-export/exporter.h"

#include "base/memory.h"
#include "cli/report.h"

#include <fcntl.h>

/* Without a zone of its own, it is a local time. */
static bool parse_start(const char *text, struct tm *start, Error *err) {
    *start = (struct tm){.tm_isdst = -1};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", start);
    if (rest && *rest) {
        rest = strptime(rest, "%z", start);
    } else {
        mktime(start);
    }
    return (rest && !*rest) ||
           FAIL_USAGE(err, "--start is a time such as 2027-01-31T14:05:00+01:00, not '%s'", text);
}

bool exporter_init(Exporter *exporter, const ExportSettings *settings, Error *err) {
    bool is_figure = settings->live || figure_settings_ask_for_figure(&settings->figure);
    *exporter = (Exporter){.settings = settings};
    exporter->target_count = size_max(settings->outputs.count, 1);
    exporter->targets = NEW(Target, exporter->target_count);
    for (size_t i = 0; i < exporter->target_count; i++) {
        Target *target = &exporter->targets[i];
        target->path = settings->outputs.count > 0 ? settings->outputs.items[i] : NULL;
        target->redrawn = settings->live;
        target->format = target_format(settings->format, target->path, is_figure, err);
        if (!target->format) {
            return false;
        }
        exporter->wants[target->format->kind] = true;
        exporter->wants_others = exporter->wants_others || target->format->with_others;
    }
    if (settings->table && settings->signal) {
        return FAIL_USAGE(err, "give -t or -s, not both");
    }
    if (is_figure && !exporter->wants[TARGET_PICTURE]) {
        return FAIL_USAGE(
            err, "--plot, --x, --y and --live are for figures; choose data with --columns");
    }
    return !settings->start || parse_start(settings->start, &exporter->start, err);
}

static bool hang_up(Sender *watcher, Error *err) {
    (void)watcher;
    error_set(err, ERROR_HANGUP, "the output's reader has left");
    return false;
}

static bool open_targets(Exporter *exporter, Stage *stage, const char *main, Error *err) {
    const ExportSettings *settings = exporter->settings;
    const char *named = settings->table ? settings->table : settings->signal;
    exporter->stream = intern(named ? named : main);
    opening_add_stage(&stage->opening, (Provenance){stage->command, PECK_VERSION, !stage->input});
    for (size_t i = 0; i < exporter->target_count; i++) {
        if (!target_open(&exporter->targets[i], stage->opening.live, err)) {
            return false;
        }
    }
    int fd = exporter->targets[0].output.fd;
    if (exporter->target_count == 1 && fcntl(fd, F_GETPIPE_SZ) > 0) {
        exporter->watcher = (Sender){.watch.fd = fd, .tend = hang_up};
        inlet_tend(stage->inlet, &exporter->watcher);
    }
    return true;
}

static bool declare(Exporter *exporter, const Frame *frame, Error *err) {
    const ExportSettings *settings = exporter->settings;
    ExportSelection *selection = &exporter->selection;
    if (settings->signal && !frame->signal) {
        return FAIL_USAGE(err, "'%s' is a table; choose it with -t", frame->stream);
    }
    exporter->declared = true;
    if (!export_selection_start(selection, frame, &settings->columns, settings->where, err)) {
        return false;
    }
    const Signal *signal = frame->signal ? &selection->signal : NULL;
    table_add_columns_of(&exporter->expanded, &selection->chosen);
    table_capture_start(&exporter->rows, &selection->chosen, &exporter->targets[0].output);
    bool ok = drawing_start(&exporter->drawing, &settings->figure, &selection->chosen, signal, err);
    for (size_t i = 0; ok && i < exporter->target_count; i++) {
        Target *target = &exporter->targets[i];
        if (target->format->kind == TARGET_ROWS) {
            ok = rows_start(&target->writer, &selection->chosen, err);
        } else if (target->format->kind == TARGET_PICTURE) {
            ok = drawing_check(&exporter->drawing, &exporter->expanded, target, err);
        } else if (signal && !exporter->capture.signal) {
            exporter->capture.signal = signal;
            ok = output_open_scratch(&exporter->capture.file, &target->output, err);
        }
    }
    return ok;
}

static bool write_rows(Exporter *exporter, const Table *rows, Error *err) {
    for (size_t i = 0; i < exporter->target_count; i++) {
        Target *target = &exporter->targets[i];
        if (target->format->kind == TARGET_ROWS && !rows_write(&target->writer, rows, err)) {
            return false;
        }
    }
    return true;
}

static bool take_plain_rows(Exporter *exporter, const Table *rows, Error *err) {
    return (!exporter->wants[TARGET_PICTURE] || drawing_add_rows(&exporter->drawing, rows, err)) &&
           write_rows(exporter, rows, err);
}

static bool take_rows(Exporter *exporter, Inlet *inlet, Table *given, Error *err) {
    const Table *chosen = &exporter->selection.chosen;
    Table *expanded = &exporter->expanded;
    bool ok = export_selection_take_rows(&exporter->selection, inlet, given, err) &&
              (!exporter->wants[TARGET_WHOLE] || table_capture_add(&exporter->rows, chosen, err));
    if (chosen->axis_count == 0) {
        return ok && take_plain_rows(exporter, chosen, err);
    }
    bool wanted = exporter->wants[TARGET_ROWS] || exporter->wants[TARGET_PICTURE];
    for (size_t position = 0; ok && wanted && table_expand_next(chosen, &position, expanded);) {
        ok = take_plain_rows(exporter, expanded, err);
        table_drop_rows(expanded, expanded->row_count);
    }
    return ok;
}

static bool take_block(Exporter *exporter, const Block *block, Error *err) {
    const bool *wants = exporter->wants;
    bool ok = export_selection_take_block(&exporter->selection, block, wants[TARGET_ROWS], err) &&
              write_rows(exporter, &exporter->selection.chosen, err);
    Block run;
    while (ok && (wants[TARGET_WHOLE] || wants[TARGET_PICTURE]) &&
           export_selection_next_run(&exporter->selection, &run)) {
        ok = (!wants[TARGET_WHOLE] || capture_add(&exporter->capture, &run, err)) &&
             (!wants[TARGET_PICTURE] || drawing_add_block(&exporter->drawing, &run, err));
    }
    return ok;
}

static bool take_other(Exporter *exporter, Inlet *inlet, const Frame *frame, Error *err) {
    if (frame->kind == FRAME_TABLE) {
        RESIZE(exporter->others, exporter->other_count + 1);
        RESIZE(exporter->other_rows, exporter->other_count + 1);
        exporter->others[exporter->other_count] = (NamedTable){.name = frame->stream};
        table_capture_start(&exporter->other_rows[exporter->other_count++], frame->table,
                            &exporter->targets[0].output);
    }
    for (size_t i = 0; frame->kind == FRAME_ROWS && i < exporter->other_count; i++) {
        if (exporter->others[i].name == frame->stream) {
            return inlet_rows(inlet, frame->table, err) &&
                   table_capture_add(&exporter->other_rows[i], frame->table, err);
        }
    }
    return true;
}

static bool write_target(Exporter *exporter, const Opening *history, Target *target, Error *err) {
    if (target->format->kind == TARGET_ROWS) {
        return rows_flush(&target->writer, err);
    }
    if (target->format->kind == TARGET_PICTURE) {
        return drawing_write(&exporter->drawing, history, target, err);
    }
    Dataset dataset = {.name = exporter->stream,
                       .history = history,
                       .title = exporter->settings->figure.title,
                       .start = exporter->settings->start ? &exporter->start : NULL};
    if (exporter->capture.signal) {
        dataset.signal = &exporter->capture;
        dataset.other_count = exporter->other_count;
        dataset.others = exporter->others;
    } else {
        dataset.table = &exporter->rows.whole;
    }
    return target->format->write(&dataset, &target->output, err);
}

static void warn_of_clashes(const Exporter *exporter) {
    const Table *table = &exporter->selection.chosen;
    bool writes_data = exporter->wants[TARGET_ROWS] || exporter->wants[TARGET_WHOLE];
    for (size_t c = 0; writes_data && c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        if (column->clash) {
            WARN("column '%s' had both %s, which are written alike; if they are names, read the "
                 "file with acquire --labels %s",
                 column->name, column->clash, column->name);
        }
    }
}

/* No target replaces its file until all are written. */
static bool finish(Exporter *exporter, const Stage *stage, Error *err) {
    if (!exporter->declared) {
        return FAIL(err, "no stream '%s' to export; choose one of %s with -t", exporter->stream,
                    inlet_stream_names(stage->inlet));
    }
    bool ok = table_capture_finish(&exporter->rows, err);
    for (size_t i = 0; ok && i < exporter->other_count; i++) {
        ok = table_capture_finish(&exporter->other_rows[i], err);
        exporter->others[i].table = exporter->other_rows[i].whole;
    }
    for (size_t i = 0; ok && i < exporter->target_count; i++) {
        ok = write_target(exporter, &stage->opening, &exporter->targets[i], err);
    }
    for (size_t i = 0; ok && i < exporter->target_count; i++) {
        ok = output_commit(&exporter->targets[i].output, err);
    }
    return ok;
}

bool exporter_take(Exporter *exporter, Stage *stage, const Frame *frame, Error *err) {
    if (frame->stream && frame->stream != exporter->stream) {
        bool is_table = exporter->declared && !exporter->capture.signal;
        return !exporter->wants_others || is_table ||
               take_other(exporter, stage->inlet, frame, err);
    }
    switch (frame->kind) {
    case FRAME_OPEN:
        return open_targets(exporter, stage, frame->opening->main, err);
    case FRAME_SIGNAL:
    case FRAME_TABLE:
        return declare(exporter, frame, err);
    case FRAME_ROWS:
        return take_rows(exporter, stage->inlet, frame->table, err);
    case FRAME_SAMPLES:
        return take_block(exporter, &frame->block, err);
    case FRAME_CLOSE:
        where_report(&exporter->selection.where);
        warn_of_clashes(exporter);
        return finish(exporter, stage, err);
    default:
        return true;
    }
}

bool exporter_redraw(Exporter *exporter, const Opening *history, Error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < exporter->target_count; i++) {
        Target *target = &exporter->targets[i];
        if (target->format->kind == TARGET_PICTURE) {
            ok = write_target(exporter, history, target, err) && target_renew(target, err);
        }
    }
    return ok;
}

bool exporter_flush(Exporter *exporter, Error *err) {
    for (size_t i = 0; i < exporter->target_count; i++) {
        if (!rows_flush(&exporter->targets[i].writer, err)) {
            return false;
        }
    }
    return true;
}

void exporter_free(Exporter *exporter) {
    for (size_t i = 0; i < exporter->target_count; i++) {
        rows_free(&exporter->targets[i].writer);
        output_discard(&exporter->targets[i].output);
    }
    for (size_t i = 0; i < exporter->other_count; i++) {
        table_capture_free(&exporter->other_rows[i]);
    }
    free(exporter->targets);
    free(exporter->others);
    free(exporter->other_rows);
    export_selection_free(&exporter->selection);
    table_free(&exporter->expanded);
    table_capture_free(&exporter->rows);
    capture_free(&exporter->capture);
    drawing_free(&exporter->drawing);
}
