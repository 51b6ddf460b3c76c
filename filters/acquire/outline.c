#include "acquire/outline.h"

#include "base/buffer.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/output.h"
#include "formats/table_signal.h"
#include "table/axes.h"

typedef struct {
    size_t rows;
    size_t gaps;
    int64_t clock; /* the latest */
    Interval time;
} StreamCounts;

static void add_frame(StreamCounts *totals, const Frame *frame) {
    if (frame->kind == FRAME_SAMPLES) {
        const double from = block_time(&frame->block, frame->signal, 0);
        const double to = block_time(&frame->block, frame->signal, frame->block.count);
        const Interval known = totals->rows > 0 ? totals->time : (Interval){from, to};
        totals->time = (Interval){fmin(known.from, from), fmax(known.to, to)};
        totals->rows += frame->block.count;
        totals->clock = frame->block.clock;
    }
    totals->rows += frame->kind == FRAME_ROWS ? table_long_rows(frame->table) : 0;
    totals->gaps += frame->kind == FRAME_GAP;
}

/* `totals` has a place for each of MAX_STREAMS. */
static bool count_frames(Reader *reader, StreamCounts *totals, Error *err) {
    Catalogue *catalogue = &reader->catalogue;
    for (Frame frame; reader->next(reader, &frame, err);) {
        if (frame.kind == FRAME_CLOSE || interrupt_requested()) {
            return frame.kind == FRAME_CLOSE || FAIL(err, "interrupted");
        }
        size_t index = 0;
        while (index < catalogue->count && catalogue->streams[index]->name != frame.stream) {
            index++;
        }
        if (index == catalogue->count) {
            catalogue_add_declared(catalogue, &frame);
        }
        add_frame(&totals[index], &frame);
    }
    return false;
}

static void add_count(Buffer *text, const char *before, size_t count, const char *noun) {
    buffer_printf(text, "%s%zu %s%s", before, count, noun, count == 1 ? "" : "s");
}

/* Adds a word to an indented list, which goes on to a new line when it is full. */
static void add_item(Buffer *text, const char *before, const char *word) {
    enum { LINE_BYTES = 78 };
    const char *line = memrchr(text->bytes, '\n', text->size);
    const bool fits = (size_t)(text->bytes + text->size - line) + strlen(word) < LINE_BYTES;
    buffer_printf(text, "%s%s%s", before, fits ? " " : "\n      ", word);
}

static void describe_channels(Buffer *text, const Signal *signal) {
    for (size_t i = 0; i < signal->channel_count; i++) {
        const Channel *channel = &signal->channels[i];
        const bool like_last = i > 0 && channel->unit == channel[-1].unit &&
                               channel->auxiliary == channel[-1].auxiliary;
        if (!like_last) {
            buffer_printf(text, "\n    %s, %s:", channel->auxiliary ? "auxiliary" : "neural",
                          channel->unit[0] != '\0' ? channel->unit : "no unit");
        }
        add_item(text, like_last ? "," : "", channel->name);
    }
}

static void describe_signal(Buffer *text, const Stream *stream, const StreamCounts *totals) {
    const Signal *signal = &stream->signal;
    if (stream->own_name != NULL && stream->own_name != stream->name) {
        buffer_printf(text, " (%s)", stream->own_name);
    }
    add_count(text, ": ", signal->channel_count, "channel");
    buffer_printf(text, " of %s at %.10g Hz", sample_type_name(signal->type), signal->rate);
    add_count(text, "\n    ", totals->rows, "sample");
    if (totals->rows > 0) {
        buffer_printf(text, " from %.10g to %.10g s", totals->time.from, totals->time.to);
    }
    if (totals->gaps > 0) {
        add_count(text, ", with ", totals->gaps, "gap");
    }
    if (totals->clock > 1) {
        add_count(text, ", on ", (size_t)totals->clock, "clock");
    }
    describe_channels(text, signal);
}

static void describe_table(Buffer *text, const Stream *stream, const StreamCounts *totals) {
    const Table *table = &stream->table;
    if (stream->is_partial && totals->rows == 0) {
        buffer_add_text(text, ": in the digital channels, and not counted");
    } else {
        add_count(text, ": ", totals->rows, "row");
        buffer_add_text(text, stream->is_partial
                                  ? ", and those in the digital channels, which are not counted"
                                  : "");
    }
    buffer_add_text(text, "\n    columns:");
    for (size_t i = 0; i < table->column_count; i++) {
        add_item(text, i > 0 ? "," : "", table->columns[i].name);
    }
}

static bool describe(Buffer *text, Reader *reader, Error *err) {
    OWNED StreamCounts *totals = NEW(StreamCounts, MAX_STREAMS + 1);
    if (reader->opening.live) {
        return FAIL_USAGE(err, "%s is live; frames --watch shows what it sends", reader->name);
    }
    if (!count_frames(reader, totals, err)) {
        return false;
    }
    buffer_add_text(text, reader->name);
    for (size_t i = 0; i < reader->catalogue.count; i++) {
        const Stream *stream = reader->catalogue.streams[i];
        buffer_printf(text, "\n  %s", stream->name);
        if (stream->is_signal) {
            describe_signal(text, stream, &totals[i]);
        } else {
            describe_table(text, stream, &totals[i]);
        }
    }
    buffer_add_text(text, "\n");
    return true;
}

bool outline_print(const Names *addresses, const ReadOptions *options, const char *path,
                   Error *err) {
    OWNED_BY(buffer_free) Buffer text = {0};
    ReadOptions each = *options;
    each.first = each.alone = true;
    for (size_t i = 0; i < addresses->count; i++) {
        Reader *reader = reader_open(addresses->items[i], &each, err);
        if (reader != NULL && table_is_signal(reader)) {
            reader = table_signal_open(reader, err);
        }
        const bool described = reader != NULL && describe(&text, reader, err);
        reader_close(reader);
        if (!described) {
            return false;
        }
    }
    OWNED_BY(output_discard) Output output = {0};
    return output_open(&output, path, err) && output_write(&output, text.bytes, text.size, err) &&
           output_commit(&output, err);
}
