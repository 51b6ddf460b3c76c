#include "stream/inlet.h"

#include "base/buffer.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "cli/report.h"
#include "stream/checksum.h"
#include "stream/decode.h"
#include "stream/encode.h"
#include "stream/frame_length.h"
#include "stream/link.h"
#include "table/axes.h"

enum {
    READ_SIZE = 1 << 20,   /* a whole pipe, since each read from a full one wakes its writer */
    BUFFER_SIZE = 4 << 20, /* large enough that a part frame is seldom moved to the front */
};

typedef struct {
    bool is_signal;
    Signal signal;
    Table table;
    uint64_t sequence; /* of its next frame */
    bool ended;
    bool in_stretch;
    Block latest;
} Stream;

struct Inlet {
    Receiver *receiver;
    Outlet *outlet;
    Sender *tended;
    bool (*idle)(void *context, Error *err);
    void *idle_context;

    Buffer buffer;
    const char *unparsed; /* the end of the buffer or, when that is empty, of what was lent */
    size_t held;          /* its size */
    msgpack_unpacked current;
    Stream *current_stream;
    BadSpanList bad; /* of the current block */

    uint64_t position; /* of what is unparsed */
    ChecksumVerifier verifier;
    RigStatus rig;

    bool opened;
    bool between_files;
    bool continues; /* it has gone on into another file of a spool */
    bool failed;
    bool cut; /* it failed by stopping early, with all its bytes as they were written */
    bool closed;
    Error failure; /* of the stage */
    Opening opening;
    Names names;
    Stream *streams[MAX_STREAMS];
};

Inlet *inlet_new(Receiver *receiver) {
    Inlet *inlet = NEW(Inlet, 1);
    inlet->receiver = receiver;
    inlet->unparsed = buffer_room(&inlet->buffer, BUFFER_SIZE);
    msgpack_unpacked_init(&inlet->current);
    return inlet;
}

void inlet_free(Inlet *inlet) {
    if (!inlet) {
        return;
    }
    if (!inlet->closed && inlet->failure.kind == ERROR_NONE) {
        error_set(&inlet->failure, ERROR_DATA, "it stopped before the end");
    }
    inlet->receiver->close(inlet->receiver,
                           inlet->failure.kind == ERROR_NONE ? NULL : &inlet->failure);
    for (size_t i = 0; i < inlet->names.count; i++) {
        signal_free(&inlet->streams[i]->signal);
        table_free(&inlet->streams[i]->table);
        free(inlet->streams[i]);
    }
    msgpack_unpacked_destroy(&inlet->current);
    bad_spans_free(&inlet->bad);
    names_free(&inlet->names);
    free(inlet->opening.stages);
    buffer_free(&inlet->buffer);
    free(inlet);
}

void inlet_fail(Inlet *inlet, const Error *failure) {
    if (inlet) {
        inlet->failure = *failure;
    }
}

bool inlet_reads_file(const Inlet *inlet) {
    return inlet->receiver->finite && !inlet->receiver->piped;
}

void inlet_serve(Inlet *inlet, Outlet *outlet) {
    inlet->outlet = outlet;
    inlet->tended = outlet ? outlet_sender(outlet) : NULL;
}

void inlet_tend(Inlet *inlet, Sender *sender) {
    inlet->tended = sender;
}

void inlet_on_idle(Inlet *inlet, bool (*idle)(void *context, Error *err), void *context) {
    inlet->idle = idle;
    inlet->idle_context = context;
}

RigStatus inlet_rig(const Inlet *inlet) {
    return inlet->rig;
}

bool inlet_is_damaged(const Inlet *inlet) {
    return inlet->failed && !inlet->cut && inlet->verifier.checks == CHECKS_PRESENT;
}

uint64_t inlet_verified_size(const Inlet *inlet) {
    return inlet->verifier.verified;
}

const char *inlet_stream_names(const Inlet *inlet) {
    return names_join(&inlet->names);
}

static bool failed_here(const Inlet *inlet, Error *err) {
    return FAIL_WITHIN(err, "%s", inlet->receiver->name);
}

/* Makes what is unparsed the end of the buffer, with room for a read after it. The start of a long
 * frame is moved to the front while it is still short. */
static void make_room(Inlet *inlet) {
    Buffer *buffer = &inlet->buffer;
    if (buffer->size == 0) {
        buffer_add(buffer, inlet->unparsed, inlet->held);
    } else if (inlet->held == 0 ||
               buffer->size - inlet->held >= size_max(inlet->held, BUFFER_SIZE / 2)) {
        memmove(buffer->bytes, inlet->unparsed, inlet->held);
        buffer->size = inlet->held;
    }
    inlet->unparsed = buffer_room(buffer, READ_SIZE) - inlet->held;
}

static bool receive(Inlet *inlet, size_t *size, Error *err) {
    Receiver *receiver = inlet->receiver;
    Buffer *buffer = &inlet->buffer;
    Sender *output = inlet->tended;
    /* Waking the next stage costs as much as filtering a block, so a recording's results gather
     * for as long as there is input to work on. */
    bool gathers = !inlet->opening.live && receiver->ready && receiver->ready(receiver);
    if ((inlet->idle && !inlet->idle(inlet->idle_context, err)) ||
        (inlet->outlet && !gathers && !outlet_flush(inlet->outlet, err))) {
        return false;
    }
    make_room(inlet);
    const char *lent = NULL;
    if (!(receiver->lend ? receiver->lend(receiver, &lent, size, output, err)
                         : receiver->read(receiver, buffer->bytes + buffer->size, READ_SIZE, size,
                                          output, err))) {
        return false;
    }
    if (!lent) {
        buffer->size += *size;
    } else if (inlet->held > 0) {
        buffer_add(buffer, lent, *size);
    }
    inlet->held += *size;
    inlet->unparsed = lent && buffer->size == 0 ? lent : buffer->bytes + buffer->size - inlet->held;
    return true;
}

/* Puts ends and a closing frame in place of whatever was on its way. */
static void close_early(Inlet *inlet) {
    Buffer *frames = &inlet->buffer;
    inlet->verifier.checks = CHECKS_ABSENT;
    frames->size = 0;
    for (size_t i = 0; i < inlet->names.count; i++) {
        if (!inlet->streams[i]->ended) {
            Frame end = {.kind = FRAME_END, .stream = inlet->names.items[i]};
            frame_encode(&end, inlet->streams[i]->sequence, frames);
        }
    }
    frame_encode(&(Frame){.kind = FRAME_CLOSE}, 0, frames);
    inlet->unparsed = frames->bytes;
    inlet->held = frames->size;
}

static bool take_end_of_input(Inlet *inlet, Error *err) {
    const char *name = inlet->receiver->name;
    if (!inlet->receiver->finite && interrupt_requested()) {
        /* A live stream's sender may be far from our Ctrl-C, so the reader ends the stream. */
        if (inlet->opening.live) {
            close_early(inlet);
            WARN("stopped reading %s at Ctrl-C, before its end", name);
        }
        return inlet->opening.live || FAIL(err, "interrupted");
    }
    if (inlet->opened || inlet->held > 0) {
        inlet->cut = true;
        return FAIL(err,
                    "%s is truncated: it stops before its closing frame; frames --recover saves "
                    "what it has",
                    name);
    }
    return FAIL(err, "%s is empty; a pipeline starts with acquire or simulate", name);
}

/* Parses the next object into `current`, reading as much as that takes. */
static bool read_object(Inlet *inlet, Frame *frame, Error *err) {
    const char *name = inlet->receiver->name;
    for (FrameLength progress = {0};;) {
        const char *bytes = inlet->unparsed;
        size_t held = inlet->held;
        if (!inlet->opened && held >= STREAM_MAGIC_BYTES && !stream_recognise(bytes, held)) {
            return FAIL(err, "%s is not a peck stream; read it with acquire", name);
        }
        if ((inlet->opened || held >= STREAM_MAGIC_BYTES) &&
            !frame_length(&progress, bytes, held, err)) {
            return failed_here(inlet, err);
        }
        size_t size = 0;
        if (progress.whole) {
            *frame = (Frame){.bytes = bytes, .size = progress.size, .position = inlet->position};
            inlet->position += progress.size;
            inlet->unparsed += progress.size;
            inlet->held -= progress.size;
            return msgpack_unpack_next(&inlet->current, bytes, progress.size, &size) ==
                       MSGPACK_UNPACK_SUCCESS ||
                   FAIL(err, "%s is damaged: a frame is not valid MessagePack", name);
        }
        if (!receive(inlet, &size, err)) {
            inlet->cut = true;
            return false;
        }
        if (size == 0) {
            progress = (FrameLength){0};
            if (!take_end_of_input(inlet, err)) {
                return false;
            }
        }
    }
}

static bool declare(Inlet *inlet, const Frame *frame, uint64_t sequence, Error *err) {
    if (names_find(&inlet->names, frame->stream, NULL)) {
        return FAIL(err, "'%s' is declared twice", frame->stream);
    }
    if (inlet->names.count == MAX_STREAMS) {
        return FAIL(err, "it has more than the limit of %d streams", MAX_STREAMS);
    }
    Stream *stream = NEW(Stream, 1);
    inlet->streams[inlet->names.count] = stream;
    names_add(&inlet->names, frame->stream);
    stream->sequence = sequence;
    stream->is_signal = frame->kind == FRAME_SIGNAL;
    return stream->is_signal ? decode_signal(&inlet->current.data, &stream->signal, err)
                             : decode_table(&inlet->current.data, &stream->table, err);
}

static bool take_block(Inlet *inlet, Stream *stream, Frame *frame, Error *err) {
    if (!decode_block(&inlet->current.data, &stream->signal, &frame->block, &inlet->bad, err)) {
        return false;
    }
    const Block *block = &frame->block;
    const Block *latest = &stream->latest;
    bool follows = block->clock == latest->clock && block->origin == latest->origin &&
                   block->start == latest->start + (int64_t)latest->count;
    if (stream->in_stretch ? !follows : block->clock < latest->clock) {
        return FAIL(err, "a block of '%s' does not follow the one before", frame->stream);
    }
    stream->latest = *block;
    stream->in_stretch = true;
    return true;
}

static bool is_declaration(const Frame *frame) {
    return frame->kind == FRAME_SIGNAL || frame->kind == FRAME_TABLE;
}

static bool take_stream_frame(Inlet *inlet, Frame *frame, Error *err) {
    if (is_declaration(frame) && !declare(inlet, frame, frame->sequence, err)) {
        return false;
    }
    size_t index;
    if (!names_find(&inlet->names, frame->stream, &index)) {
        return FAIL(err, "'%s' is used before it is declared", frame->stream);
    }
    Stream *stream = inlet->streams[index];
    if (stream->ended || frame->sequence != stream->sequence++) {
        return FAIL(err, "frames of '%s' are lost or out of order", frame->stream);
    }
    if (frame->kind == (stream->is_signal ? FRAME_ROWS : FRAME_SAMPLES)) {
        return FAIL(err, "'%s' cannot have %s", frame->stream, frame_kind_name(frame->kind));
    }
    inlet->current_stream = stream;
    table_drop_rows(&stream->table, stream->table.row_count);
    frame->signal = stream->is_signal ? &stream->signal : NULL;
    frame->table = stream->is_signal ? NULL : &stream->table;
    stream->ended = frame->kind == FRAME_END;
    stream->in_stretch = stream->in_stretch && frame->kind != FRAME_GAP;
    const bool taken = frame->kind != FRAME_SAMPLES || take_block(inlet, stream, frame, err);
    if (stream->is_signal) {
        inlet->receiver->expects_data = inlet->opening.live && stream->in_stretch && !stream->ended;
    }
    return taken;
}

static bool take_close(Inlet *inlet, Frame *frame, Error *err) {
    const char *name = inlet->receiver->name;
    for (size_t i = 0; i < inlet->names.count; i++) {
        if (!inlet->streams[i]->ended) {
            return FAIL(err, "%s closes before the end of '%s'", name, inlet->names.items[i]);
        }
    }
    size_t more = inlet->held;
    if (more == 0 && inlet->receiver->finite && !receive(inlet, &more, err)) {
        return false;
    }
    frame->bytes = NULL;
    inlet->closed = more == 0;
    return inlet->closed ||
           FAIL(err, "%s goes on after its closing frame; join streams with acquire --concat",
                name);
}

/* A stage on our own terminal has printed its error already. Any other has not been heard. */
static bool take_error(Inlet *inlet, const Frame *frame, Error *err) {
    inlet->cut = true;
    if (inlet->receiver->piped) {
        error_set(err, ERROR_UPSTREAM, "%s", frame->text);
        return false;
    }
    const bool recoverable =
        inlet_reads_file(inlet) && inlet->names.count > 0 && !strstr(frame->text, "--recover");
    return FAIL(err, "%s ends with an error: %s%s", inlet->receiver->name, frame->text,
                recoverable ? "; frames --recover saves what came before" : "");
}

static void take_arrival(Inlet *inlet, RigStatus rig) {
    inlet->rig = rig;
    inlet->rig.arrival += inlet->receiver->clock_offset;
    if (inlet->outlet) {
        /* A file keeps the rig's own time, so that a copy of a spool has the spool's bytes. */
        outlet_note_rig(inlet->outlet, outlet_sender(inlet->outlet)->to_file ? rig : inlet->rig);
    }
}

static bool read_head(Inlet *inlet, Frame *frame, Error *err) {
    return read_object(inlet, frame, err) && ((decode_head(&inlet->current.data, frame, err) &&
                                               checksum_verify(&inlet->verifier, frame, err)) ||
                                              failed_here(inlet, err));
}

/* One file of a spool is over. If the next follows, its opening is passed over. */
static bool take_continuation(Inlet *inlet, Error *err) {
    size_t more = inlet->held;
    if (more == 0 && !receive(inlet, &more, err)) {
        return false;
    }
    if (more == 0 && inlet->receiver->finite) {
        WARN("%s goes on in the spool's next file; join the files with cat", inlet->receiver->name);
        close_early(inlet);
        return true;
    }
    inlet->between_files = inlet->continues = true;
    return true;
}

/* Each later file of a spool declares again what is under way. */
static bool is_repeated(const Inlet *inlet, const Frame *frame) {
    size_t index;
    return inlet->continues && is_declaration(frame) &&
           names_find(&inlet->names, frame->stream, &index);
}

static bool take_repeated(const Inlet *inlet, const Frame *frame, Error *err) {
    size_t index;
    return (names_find(&inlet->names, frame->stream, &index) &&
            frame->sequence + 1 == inlet->streams[index]->sequence) ||
           FAIL(err, "%s lacks a file of its spool, or has them out of order",
                inlet->receiver->name);
}

/* Sets `passed` for a frame that is no business of the inlet's user. */
static bool take_frame(Inlet *inlet, Frame *frame, bool *passed, Error *err) {
    const bool reopens = inlet->between_files;
    inlet->between_files = false;
    *passed = true;
    switch (frame->kind) {
    case FRAME_OPEN:
        inlet->cut = !reopens;
        return reopens ||
               FAIL(err, "%s is truncated: another stream starts inside it", inlet->receiver->name);
    case FRAME_CHECK:
        if (inlet->outlet && inlet->verifier.checks == CHECKS_PRESENT) {
            outlet_note_checks(inlet->outlet);
        }
        return true;
    case FRAME_ARRIVAL:
        take_arrival(inlet, frame->rig);
        return true;
    case FRAME_ERROR:
        return take_error(inlet, frame, err);
    case FRAME_CLOSE:
        *passed = frame->continued;
        return frame->continued ? take_continuation(inlet, err) : take_close(inlet, frame, err);
    default:
        *passed = is_repeated(inlet, frame);
        return *passed ? take_repeated(inlet, frame, err)
                       : take_stream_frame(inlet, frame, err) || failed_here(inlet, err);
    }
}

static bool read_opening(Inlet *inlet, Frame *frame, Error *err) {
    if (!read_object(inlet, frame, err)) {
        return false;
    }
    inlet->opened = true;
    frame->opening = &inlet->opening;
    return (decode_opening(&inlet->current.data, &inlet->opening, err) &&
            checksum_verify(&inlet->verifier, frame, err)) ||
           failed_here(inlet, err);
}

bool inlet_next(Inlet *inlet, Frame *frame, Error *err) {
    if (!inlet->opened) {
        return read_opening(inlet, frame, err);
    }
    for (bool passed = true; passed && !inlet->failed;) {
        inlet->failed = !read_head(inlet, frame, err) || !take_frame(inlet, frame, &passed, err);
    }
    frame->rig = inlet->rig;
    return !inlet->failed;
}

bool inlet_rows(Inlet *inlet, Table *table, Error *err) {
    Table *own = &inlet->current_stream->table;
    bool expands = own->axis_count > table->axis_count;
    if (expands) {
        table_drop_rows(own, own->row_count);
    }
    return (decode_rows(&inlet->current.data, own->column_count, expands ? own : table, err) &&
            (!expands || table_expand_all(own, table, err))) ||
           failed_here(inlet, err);
}
