#include "analysis/export/exporter.h"

#include "base/memory.h"

#define EACH_TARGET(target, exporter)                                                              \
    for (Target * (target) = (exporter)->targets;                                                  \
         (target) < (exporter)->targets + (exporter)->target_count; (target)++)

bool exporter_init(Exporter *exporter, const ExportSettings *settings, Error *err) {
    *exporter = (Exporter){.settings = settings};
    if (settings->table && settings->signal) {
        return FAIL_USAGE(err, "give -t or -s, not both");
    }
    exporter->target_count = size_max(settings->outputs.count, 1);
    exporter->targets = NEW(Target, exporter->target_count);
    for (size_t i = 0; i < exporter->target_count; i++) {
        Target *target = &exporter->targets[i];
        target->path = settings->outputs.count > 0 ? settings->outputs.items[i] : NULL;
        target->format = target_format(settings->format, target->path, err);
        if (!target->format) {
            return false;
        }
    }
    return true;
}

static bool open_targets(Exporter *exporter, const Opening *opening, Error *err) {
    const ExportSettings *settings = exporter->settings;
    const char *named = settings->table ? settings->table : settings->signal;
    exporter->stream = intern(named ? named : opening->main);
    EACH_TARGET(target, exporter) {
        if (!(opening->live ? output_open_in_place : output_open)(&target->output, target->path,
                                                                  err)) {
            return false;
        }
        target->writer = (RowWriter){.format = target->format->rows, .output = &target->output};
    }
    return true;
}

static bool declare(Exporter *exporter, const Frame *frame, Error *err) {
    const ExportSettings *settings = exporter->settings;
    if (settings->signal && !frame->signal) {
        return FAIL_USAGE(err, "'%s' is a table; choose it with -t", frame->stream);
    }
    exporter->declared = true;
    if (!selection_start(&exporter->selection, frame, &settings->columns, settings->where, err)) {
        return false;
    }
    EACH_TARGET(target, exporter) {
        if (!rows_start(&target->writer, &exporter->selection.chosen, err)) {
            return false;
        }
    }
    return true;
}

static bool write_rows(Exporter *exporter, Error *err) {
    EACH_TARGET(target, exporter) {
        if (!rows_write(&target->writer, &exporter->selection.chosen, err)) {
            return false;
        }
    }
    return true;
}

static bool finish(Exporter *exporter, const Stage *stage, Error *err) {
    if (!exporter->declared) {
        return FAIL(err, "no stream '%s' to export; choose one of %s with -t", exporter->stream,
                    inlet_stream_names(stage->inlet));
    }
    if (!exporter_flush(exporter, err)) {
        return false;
    }
    EACH_TARGET(target, exporter) {
        if (!output_commit(&target->output, err)) {
            return false;
        }
    }
    return true;
}

bool exporter_take(Exporter *exporter, Stage *stage, const Frame *frame, Error *err) {
    Selection *selection = &exporter->selection;
    if (frame->stream && frame->stream != exporter->stream) {
        return true;
    }
    switch (frame->kind) {
    case FRAME_OPEN:
        return open_targets(exporter, frame->opening, err);
    case FRAME_SIGNAL:
    case FRAME_TABLE:
        return declare(exporter, frame, err);
    case FRAME_ROWS:
        return selection_take_rows(selection, stage->inlet, err) && write_rows(exporter, err);
    case FRAME_SAMPLES:
        return selection_take_block(selection, &frame->block, true, err) &&
               write_rows(exporter, err);
    case FRAME_CLOSE:
        return finish(exporter, stage, err);
    default:
        return true;
    }
}

bool exporter_flush(Exporter *exporter, Error *err) {
    EACH_TARGET(target, exporter) {
        if (!rows_flush(&target->writer, err)) {
            return false;
        }
    }
    return true;
}

void exporter_free(Exporter *exporter) {
    EACH_TARGET(target, exporter) {
        rows_free(&target->writer);
        output_discard(&target->output);
    }
    free(exporter->targets);
    selection_free(&exporter->selection);
}
