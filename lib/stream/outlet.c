#include "stream/outlet.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/scalar.h"
#include "stream/checksum.h"
#include "stream/encode.h"
#include "stream/socket/spool.h"
#include "table/axes.h"

#include <assert.h>

enum {
    FLUSH_SIZE = 256 << 10,
    CHECK_SIZE = 64 << 10,  /* a check follows the frame that brings the unchecked bytes to this */
    DIRECT_SIZE = 64 << 10, /* anything this large is sent from where it lies */
    BLOCK_BYTES = 1 << 20,
    BATCH_BYTES = 256 << 10,
    FRAME_OVERHEAD = 1 << 20, /* room for all but a block's values */
};

typedef struct {
    uint64_t sequence; /* of its next frame */
    size_t column_count;
    Buffer declaration; /* kept for a spool, each of whose files repeats it */
    bool own;
    bool ended;
} Stream;

struct Outlet {
    Sender *sender;
    Buffer pending;
    bool mid_frame; /* a frame was cut short, so nothing more can be understood */
    Buffer opening;

    bool is_copy;
    bool checks; /* the stream is saved, or a copy of a saved one, and so has checksums */
    Checksum sum;
    size_t summed; /* of the pending bytes */

    bool live;
    RigStatus rig;
    bool rig_is_news;

    Names names;
    Stream streams[MAX_STREAMS];
};

static void sum_pending(Outlet *outlet) {
    if (outlet->checks) {
        checksum_add(&outlet->sum, outlet->pending.bytes + outlet->summed,
                     outlet->pending.size - outlet->summed);
        outlet->summed = outlet->pending.size;
    }
}

/* At the end of a frame: adds a check if that many bytes lack one. Where checks fall depends only
 * on the frames, so that a copy of a stream has the same bytes. */
static void add_check(Outlet *outlet, size_t unchecked) {
    sum_pending(outlet);
    if (outlet->checks && outlet->sum.size >= unchecked) {
        checksum_write(&outlet->sum, &outlet->pending);
        outlet->summed = outlet->pending.size;
    }
}

static void add_opening(Outlet *outlet) {
    buffer_add(&outlet->pending, outlet->opening.bytes, outlet->opening.size);
    add_check(outlet, 0);
}

static void add_closing(Outlet *outlet, bool continued) {
    add_check(outlet, 0);
    frame_encode(&(Frame){FRAME_CLOSE, .continued = continued}, 0, &outlet->pending);
    outlet->summed = outlet->pending.size;
}

Outlet *outlet_new(Sender *sender, const Opening *opening) {
    Outlet *outlet = NEW(Outlet, 1);
    outlet->sender = sender;
    outlet->checks = (sender->to_file || sender->spool) && opening->version != 1;
    outlet->is_copy = opening->version > 1;
    outlet->live = opening->live && opening->version != 1;
    frame_encode(&(Frame){.kind = FRAME_OPEN, .opening = opening}, 0, &outlet->opening);
    add_opening(outlet);
    return outlet;
}

Sender *outlet_sender(Outlet *outlet) {
    return outlet->sender;
}

static bool send_with(Outlet *outlet, const void *bytes, size_t size, Error *err) {
    struct iovec parts[] = {output_part(outlet->pending.bytes, outlet->pending.size),
                            output_part(bytes, size)};
    sum_pending(outlet);
    if (outlet->checks) {
        checksum_add(&outlet->sum, bytes, size);
    }
    outlet->pending.size = outlet->summed = 0;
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

static bool end_frame(Outlet *outlet, Error *err) {
    add_check(outlet, CHECK_SIZE);
    return outlet->pending.size < FLUSH_SIZE || send_pending(outlet, err);
}

static bool add_bytes(Outlet *outlet, const void *bytes, size_t size, Error *err) {
    if (size >= DIRECT_SIZE) {
        return send_with(outlet, bytes, size, err) && end_frame(outlet, err);
    }
    buffer_add(&outlet->pending, bytes, size);
    return end_frame(outlet, err);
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
    return end_frame(outlet, err);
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

/* Sends what is pending, with the omitted arrays in their places. */
static bool send_omitted(Outlet *outlet, const Omissions *omitted, Error *err) {
    struct iovec parts[2 * MOST_OMISSIONS + 1];
    const Buffer *pending = &outlet->pending;
    size_t count = 0;
    size_t done = 0;
    for (size_t i = 0; i < omitted->count; done = omitted->items[i++].place) {
        parts[count++] = output_part(pending->bytes + done, omitted->items[i].place - done);
        parts[count++] = output_part(omitted->items[i].bytes, omitted->items[i].size);
    }
    parts[count] = output_part(pending->bytes + done, pending->size - done);
    count += done < pending->size;
    outlet->pending.size = 0;
    outlet->mid_frame = !outlet->sender->write(outlet->sender, parts, count, err);
    return !outlet->mid_frame;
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
        Omissions omitted = {0};
        frame_encode_omitting(&part, stream->sequence, &outlet->pending,
                              outlet->checks ? NULL : &omitted);
        if (outlet->pending.size - frame_start + omitted.size > MAX_FRAME_BYTES) {
            omitted.count = 0;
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
        if (!(omitted.count > 0 ? send_omitted(outlet, &omitted, err) : end_frame(outlet, err))) {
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
    const size_t frame_start = outlet->pending.size;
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
    if (outlet->sender->spool) {
        buffer_add(&stream->declaration,
                   stream->own ? outlet->pending.bytes + frame_start : frame->bytes,
                   stream->own ? outlet->pending.size - frame_start : frame->size);
    }
    return !stream->own || end_frame(outlet, err);
}

/* Each file of a spool starts by declaring the streams that are under way, so that it can be read
 * without those before it. A tap sees none of this. */
static bool start_next_file(Outlet *outlet, Error *err) {
    Sender *sender = outlet->sender;
    if (!send_pending(outlet, err)) {
        return false;
    }
    outlet->sender = spool_sender(sender->spool);
    add_closing(outlet, true);
    outlet->mid_frame = !send_pending(outlet, err) || !spool_next_file(sender->spool, err);
    add_opening(outlet);
    for (const Stream *stream = outlet->streams; stream < outlet->streams + outlet->names.count;
         stream++) {
        if (!stream->ended) {
            frame_encode_renumbered(&stream->declaration, stream->sequence - 1, &outlet->pending);
        }
    }
    const bool started = !outlet->mid_frame && send_pending(outlet, err);
    outlet->sender = sender;
    return started;
}

void outlet_note_checks(Outlet *outlet) {
    if (outlet->is_copy && !outlet->checks) {
        outlet->checks = true;
        outlet->summed = outlet->pending.size;
        checksum_add(&outlet->sum, outlet->opening.bytes, outlet->opening.size);
        add_check(outlet, 0);
    }
}

void outlet_note_rig(Outlet *outlet, RigStatus rig) {
    outlet->rig_is_news |=
        outlet->live && rig.arrival != 0 && cell_key(rig.arrival) != cell_key(outlet->rig.arrival);
    outlet->rig = rig;
}

/* What a saved or live stream has between the frames of its named streams. */
static bool add_interlude(Outlet *outlet, Error *err) {
    const Spool *spool = outlet->sender->spool;
    if (spool && outlet->names.count > 0 && spool_is_full(spool) && !start_next_file(outlet, err)) {
        return false;
    }
    if (!outlet->rig_is_news) {
        return true;
    }
    outlet->rig_is_news = false;
    Frame arrival = {FRAME_ARRIVAL, .rig = outlet->rig};
    arrival.rig.disk = spool ? spool_disk(spool) : arrival.rig.disk;
    frame_encode(&arrival, 0, &outlet->pending);
    return end_frame(outlet, err);
}

bool outlet_put(Outlet *outlet, const Frame *frame, Error *err) {
    if (!add_interlude(outlet, err)) {
        return false;
    }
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
        stream->sequence = frame->sequence + 1;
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
        return end_frame(outlet, err);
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
    for (size_t i = 0; i < outlet->names.count; i++) {
        buffer_free(&outlet->streams[i].declaration);
    }
    buffer_free(&outlet->opening);
    buffer_free(&outlet->pending);
    names_free(&outlet->names);
    free(outlet);
    return closed;
}

bool outlet_close(Outlet *outlet, Error *err) {
    if (outlet_end_own(outlet, err)) {
        add_closing(outlet, false);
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
    Error reason;
    error_set(&reason, ERROR_DATA, "%s", message);
    release(outlet, false, &reason);
}
