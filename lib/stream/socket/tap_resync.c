#include "stream/socket/tap_resync.h"

#include "base/limits.h"
#include "base/memory.h"
#include "stream/decode.h"
#include "stream/encode.h"
#include "stream/frame_length.h"

struct MendedStream {
    uint64_t expected; /* the sender's number for its next frame */
    uint64_t sequence; /* ours */
    double rate;
    bool restarts;    /* its next block begins a stretch */
    uint64_t skipped; /* rows of the sender's stretch before ours began */
};

static msgpack_object *find(const msgpack_object *frame, const char *key,
                            msgpack_object_type type) {
    msgpack_object *value = decode_field(frame, key);
    return value->type == type ? value : NULL;
}

/* Only a block has a start and an origin. */
static void shift_block(MendedStream *stream, const msgpack_object *frame) {
    msgpack_object *start = find(frame, "start", MSGPACK_OBJECT_POSITIVE_INTEGER);
    msgpack_object *origin = decode_field(frame, "origin");
    if (!start || isnan(decode_number(origin))) {
        return;
    }
    if (stream->restarts) {
        stream->skipped = start->via.u64;
        stream->restarts = false;
    }
    if (stream->skipped == 0) {
        return;
    }
    start->via.u64 -= stream->skipped;
    double shifted = decode_number(origin) + (double)stream->skipped / stream->rate;
    *origin = (msgpack_object){.type = MSGPACK_OBJECT_FLOAT64, .via.f64 = shifted};
}

static bool mend(TapResync *resync, const msgpack_object *frame, Error *err) {
    const msgpack_object *name = find(frame, "stream", MSGPACK_OBJECT_STR);
    msgpack_object *sequence = find(frame, "seq", MSGPACK_OBJECT_POSITIVE_INTEGER);
    if (!name || !sequence) {
        return true;
    }
    size_t known = resync->names.count;
    size_t index = dictionary_add(&resync->names, name->via.str.ptr, name->via.str.size);
    if (index == MAX_STREAMS) {
        return FAIL(err, "it has more than the limit of %d streams", MAX_STREAMS);
    }
    if (index == known) {
        RESERVE(resync->streams, resync->capacity, known + 1);
        resync->streams[index] = (MendedStream){.expected = sequence->via.u64,
                                                .rate = decode_number(decode_field(frame, "rate"))};
    }
    MendedStream *stream = &resync->streams[index];
    if (sequence->via.u64 != stream->expected) {
        Frame gap = {.kind = FRAME_GAP,
                     .stream = resync->names.entries[index].key,
                     .text = "missed by this monitor"};
        frame_encode(&gap, stream->sequence++, &resync->output);
        stream->restarts = true;
    }
    stream->restarts |= find(frame, "text", MSGPACK_OBJECT_STR) != NULL; /* a gap of its own */
    stream->expected = sequence->via.u64 + 1;
    sequence->via.u64 = stream->sequence++;
    shift_block(stream, frame);
    return true;
}

bool resync_take(TapResync *resync, const char *bytes, size_t size, Error *err) {
    resync->output.size = 0;
    OWNED_BY(msgpack_unpacked_destroy) msgpack_unpacked frame = {0};
    Measure measure = {0};
    if (!frame_length(&measure, bytes, size, err)) {
        return false;
    }
    if (!measure.whole ||
        msgpack_unpack_next(&frame, bytes, size, &(size_t){0}) != MSGPACK_UNPACK_SUCCESS) {
        return FAIL(err, "a frame is not valid MessagePack");
    }
    if (!mend(resync, &frame.data, err)) {
        return false;
    }
    frame_encode_object(&frame.data, &resync->output);
    return true;
}

void resync_free(TapResync *resync) {
    buffer_free(&resync->output);
    dictionary_free(&resync->names);
    free(resync->streams);
}
