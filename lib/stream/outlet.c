#include "stream/outlet.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/scalar.h"
#include "stream/encode.h"
#include "table/axes.h"

#include <assert.h>

enum {
    FLUSH_SIZE = 64 << 10,
    DIRECT_SIZE = 16 << 10, /* anything this large is sent from where it lies */
    BLOCK_BYTES = 1 << 20,
    BATCH_BYTES = 256 << 10,
    FRAME_OVERHEAD = 1 << 20, /* room for all but a block's values */
};

typedef struct {
    uint64_t sequence; /* of its next frame */
    size_t column_count;
    bool own;
    bool ended;
} Stream;

struct Outlet {
    Sender *sender;
    Buffer pending;
    bool mid_frame; /* a frame was cut short, so nothing more can be understood */
    Names names;
    Stream streams[MAX_STREAMS];
};

Outlet *outlet_new(Sender *sender, const Opening *opening) {
    Outlet *outlet = NEW(Outlet, 1);
    outlet->sender = sender;
    frame_encode(&(Frame){.kind = FRAME_OPEN, .opening = opening}, 0, &outlet->pending);
    return outlet;
}

Sender *outlet_sender(Outlet *outlet) {
    return outlet->sender;
}

static bool send_with(Outlet *outlet, const void *bytes, size_t size, Error *err) {
    struct iovec parts[] = {output_part(outlet->pending.bytes, outlet->pending.size),
                            output_part(bytes, size)};
    outlet->pending.size = 0;
    outlet->mid_frame = !outlet->sender->write(outlet->sender, parts, size > 0 ? 2 : 1, err);
    return !outlet->mid_frame;
}

static bool send_pending(Outlet *outlet, Error *err) {
    return outlet->pending.size == 0 || send_with(outlet, NULL, 0, err);
}

bool outlet_flush(Outlet *outlet, Error *err) {
    bool sent = send_pending(outlet, err);
    if (sent && outlet->sender->flush) {
        outlet->sender->flush(outlet->sender);
    }
    return sent;
}

static bool flush_if_full(Outlet *outlet, Error *err) {
    return outlet->pending.size < FLUSH_SIZE || send_pending(outlet, err);
}

static bool add_bytes(Outlet *outlet, const void *bytes, size_t size, Error *err) {
    if (size >= DIRECT_SIZE) {
        return send_with(outlet, bytes, size, err);
    }
    buffer_add(&outlet->pending, bytes, size);
    return flush_if_full(outlet, err);
}

/* `frame_start` is where the extent's frame begins among the pending bytes. */
static bool add_extent(Outlet *outlet, Extent extent, size_t size, size_t frame_start, Error *err) {
    Sender *sender = outlet->sender;
    if (sender->splice && size >= DIRECT_SIZE) {
        outlet->mid_frame =
            !send_pending(outlet, err) || !sender->splice(sender, extent, size, err);
        return !outlet->mid_frame;
    }
    if (!extent_read(extent, buffer_room(&outlet->pending, size), size, err)) {
        outlet->pending.size = frame_start;
        return false;
    }
    outlet->pending.size += size;
    return flush_if_full(outlet, err);
}

static bool put_samples(Outlet *outlet, Stream *stream, const Frame *frame, Error *err) {
    if (!isfinite(frame->block.origin)) {
        return FAIL(err, "the time of '%s' overflows; its time stamps are damaged", frame->stream);
    }
    size_t row_size = signal_row_size(frame->signal);
    Frame part = *frame;
    for (size_t done = 0; done < frame->block.count; done += part.block.count) {
        part.block.start = frame->block.start + (int64_t)done;
        part.block.count = size_min(frame->block.count - done, BLOCK_BYTES / row_size);
        part.extent.offset = frame->extent.offset + (off_t)(done * row_size);
        size_t frame_start = outlet->pending.size;
        size_t size = part.block.count * row_size;
        frame_encode(&part, stream->sequence++, &outlet->pending);
        const char *samples = frame->block.samples;
        if (!(samples ? add_bytes(outlet, samples + done * row_size, size, err)
                      : add_extent(outlet, part.extent, size, frame_start, err))) {
            return false;
        }
    }
    return true;
}

static bool put_batches(Outlet *outlet, Stream *stream, const Frame *frame, Error *err) {
    const Table *table = frame->table;
    assert(table->column_count == stream->column_count);
    OWNED Column *columns = NEW(Column, table->column_count);
    Table batch = *table;
    batch.columns = columns;
    Frame part = {.kind = FRAME_ROWS, .stream = frame->stream, .table = &batch};
    size_t most = size_max(BATCH_BYTES / size_max(table_block_bytes(table), sizeof(Cell)), 1);
    for (size_t done = 0; done < table->row_count;) {
        batch.row_count = size_min(table->row_count - done, most);
        for (size_t c = 0; c < table->column_count; c++) {
            columns[c] = table->columns[c];
            columns[c].codes += done * table_row_bytes(table, &columns[c]);
        }
        batch.absent = table->absent ? table->absent + done * table_block_size(table) : NULL;
        size_t frame_start = outlet->pending.size;
        frame_encode(&part, stream->sequence, &outlet->pending);
        if (outlet->pending.size - frame_start > MAX_FRAME_BYTES) {
            outlet->pending.size = frame_start;
            most = batch.row_count / 2;
        } else {
            stream->sequence++;
            done += batch.row_count;
        }
        if (most == 0) {
            return FAIL(err, "a row of '%s' is over the limit of %d MiB", frame->stream,
                        MAX_FRAME_BYTES >> 20);
        }
        if (!flush_if_full(outlet, err)) {
            return false;
        }
    }
    return true;
}

/* A table whose blocks do not fit in a frame goes out as the long table. */
static bool must_expand(const Table *table) {
    return table && table_block_bytes(table) > MAX_BLOCK_BYTES - FRAME_OVERHEAD;
}

static bool put_rows(Outlet *outlet, Stream *stream, const Frame *frame, Error *err) {
    if (!must_expand(frame->table)) {
        return put_batches(outlet, stream, frame, err);
    }
    OWNED_BY(table_free) Table rows = {0};
    table_add_columns_of(&rows, frame->table);
    Frame part = {.kind = FRAME_ROWS, .stream = frame->stream, .table = &rows};
    for (size_t position = 0; table_expand_next(frame->table, &position, &rows);) {
        if (!put_batches(outlet, stream, &part, err)) {
            return false;
        }
        table_drop_rows(&rows, rows.row_count);
    }
    return true;
}

static bool add_stream(Outlet *outlet, const Frame *frame, Error *err) {
    size_t column_count = frame->table ? frame->table->column_count : 0;
    if (outlet->names.count == MAX_STREAMS || column_count > MAX_COLUMNS) {
        return FAIL(err, "'%s' is past the limit of %d streams of %d columns", frame->stream,
                    MAX_STREAMS, MAX_COLUMNS);
    }
    Stream *stream = &outlet->streams[outlet->names.count];
    *stream = (Stream){.column_count = column_count, .own = !frame->bytes};
    names_add(&outlet->names, frame->stream);
    if (stream->own) {
        OWNED_BY(table_free) Table plain = {0};
        Frame declaration = *frame;
        if (must_expand(frame->table)) {
            table_add_columns_of(&plain, frame->table);
            declaration.table = &plain;
        }
        declaration.kind = frame->signal ? FRAME_SIGNAL : FRAME_TABLE;
        frame_encode(&declaration, stream->sequence++, &outlet->pending);
    }
    return true;
}

bool outlet_put(Outlet *outlet, const Frame *frame, Error *err) {
    size_t index = outlet->names.count;
    if (!names_find(&outlet->names, frame->stream, &index) && !add_stream(outlet, frame, err)) {
        return false;
    }
    Stream *stream = &outlet->streams[index];
    if (stream->own != !frame->bytes || stream->ended) {
        return FAIL(err, "the input already has a stream '%s'; give --prefix to keep both",
                    frame->stream);
    }
    stream->ended = frame->kind == FRAME_END;
    if (frame->bytes) {
        return add_bytes(outlet, frame->bytes, frame->size, err);
    }
    switch (frame->kind) {
    case FRAME_SIGNAL:
    case FRAME_TABLE:
        return true;
    case FRAME_SAMPLES:
        return put_samples(outlet, stream, frame, err);
    case FRAME_ROWS:
        return put_rows(outlet, stream, frame, err);
    default:
        frame_encode(frame, stream->sequence++, &outlet->pending);
        return flush_if_full(outlet, err);
    }
}

bool outlet_end_own(Outlet *outlet, Error *err) {
    for (size_t i = 0; i < outlet->names.count; i++) {
        Frame end = {.kind = FRAME_END, .stream = outlet->names.items[i]};
        if (outlet->streams[i].own && !outlet->streams[i].ended && !outlet_put(outlet, &end, err)) {
            return false;
        }
    }
    return true;
}

static bool release(Outlet *outlet, bool complete, Error *err) {
    bool closed = outlet->sender->close(outlet->sender, complete, err);
    buffer_free(&outlet->pending);
    names_free(&outlet->names);
    free(outlet);
    return closed;
}

bool outlet_close(Outlet *outlet, Error *err) {
    if (outlet_end_own(outlet, err)) {
        frame_encode(&(Frame){.kind = FRAME_CLOSE}, 0, &outlet->pending);
        if (outlet_flush(outlet, err)) {
            return release(outlet, true, err);
        }
    }
    outlet_abort(outlet, err->text);
    return false;
}

void outlet_abort(Outlet *outlet, const char *message) {
    Error ignored;
    if (!outlet->mid_frame) {
        frame_encode(&(Frame){.kind = FRAME_ERROR, .text = message}, 0, &outlet->pending);
        send_with(outlet, NULL, 0, &ignored);
    }
    release(outlet, false, &ignored);
}
