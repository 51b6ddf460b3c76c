#include "formats/catalogue.h"

#include "base/memory.h"
#include "table/axes.h"

Stream *catalogue_add_table(Catalogue *catalogue, const char *name) {
    Stream *stream = NEW(Stream, 1);
    stream->name = intern(name);
    RESIZE(catalogue->streams, catalogue->count + 1);
    catalogue->streams[catalogue->count++] = stream;
    return stream;
}

Stream *catalogue_add_signal(Catalogue *catalogue, const char *name, const Signal *signal) {
    Stream *stream = catalogue_add_table(catalogue, name);
    stream->is_signal = true;
    stream->signal = signal_copy(signal);
    return stream;
}

Stream *catalogue_add_declared(Catalogue *catalogue, const Frame *declaration) {
    if (declaration->kind == FRAME_SIGNAL) {
        return catalogue_add_signal(catalogue, declaration->stream, declaration->signal);
    }
    Stream *stream = catalogue_add_table(catalogue, declaration->stream);
    table_add_layout_of(&stream->table, declaration->table);
    return stream;
}

Stream *catalogue_find(const Catalogue *catalogue, const char *name) {
    for (size_t i = 0; i < catalogue->count; i++) {
        if (strcmp(catalogue->streams[i]->name, name) == 0) {
            return catalogue->streams[i];
        }
    }
    return NULL;
}

void catalogue_free(Catalogue *catalogue) {
    for (size_t i = 0; i < catalogue->count; i++) {
        signal_free(&catalogue->streams[i]->signal);
        table_free(&catalogue->streams[i]->table);
        free(catalogue->streams[i]);
    }
    free(catalogue->streams);
    free(catalogue->spans);
    free(catalogue->trials);
    *catalogue = (Catalogue){0};
}

void catalogue_cover(Catalogue *catalogue, int64_t clock, Interval time) {
    size_t after = catalogue->span_count;
    while (after > 0 && catalogue->spans[after - 1].clock > clock) {
        after--;
    }
    if (after > 0 && catalogue->spans[after - 1].clock == clock) {
        Interval *known = &catalogue->spans[after - 1].time;
        *known = (Interval){fmin(known->from, time.from), fmax(known->to, time.to)};
        return;
    }
    RESERVE(catalogue->spans, catalogue->span_capacity, catalogue->span_count + 1);
    ClockSpan *span = &catalogue->spans[after];
    memmove(span + 1, span, (catalogue->span_count++ - after) * sizeof *span);
    *span = (ClockSpan){clock, time};
}

void catalogue_note_trials(Catalogue *catalogue, const Frame *rows) {
    const Table *table = rows->table;
    size_t column;
    if (strcmp(rows->stream, "trials") == 0 && table_has(table, "trial", &column) &&
        table->axis_count == 0) {
        RESERVE(catalogue->trials, catalogue->trial_capacity,
                catalogue->trial_count + table->row_count);
        memcpy(catalogue->trials + catalogue->trial_count, table->columns[column].cells,
               table->row_count * sizeof(Cell));
        catalogue->trial_count += table->row_count;
    }
}

int64_t catalogue_last_clock(const Catalogue *catalogue) {
    return catalogue->span_count > 0 ? catalogue->spans[catalogue->span_count - 1].clock : 1;
}

int64_t catalogue_clock_of(const Catalogue *catalogue, Interval time) {
    int64_t clock = 0;
    for (size_t i = 0; i < catalogue->span_count; i++) {
        const ClockSpan *span = &catalogue->spans[i];
        if (span->time.from <= time.from && time.to < span->time.to) {
            if (clock != 0) {
                return 0;
            }
            clock = span->clock;
        }
    }
    return clock;
}

Frame stream_frame(Stream *stream, FrameKind kind) {
    return (Frame){.kind = kind,
                   .stream = stream->name,
                   .signal = stream->is_signal ? &stream->signal : NULL,
                   .table = stream->is_signal ? NULL : &stream->table};
}

Frame stream_declaration(Stream *stream) {
    return stream_frame(stream, stream->is_signal ? FRAME_SIGNAL : FRAME_TABLE);
}
