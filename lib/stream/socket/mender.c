#include "stream/socket/mender.h"

#include "base/limits.h"
#include "base/memory.h"
#include "stream/encode.h"

#include <msgpack.h>

struct MendedStream {
    uint64_t expected; /* the sender's number for its next frame */
    uint64_t sequence; /* ours */
    double rate;
    bool restarts;    /* its next block begins a stretch */
    uint64_t skipped; /* rows of the sender's stretch before ours began */
};

/* The field's value, to be altered in place, or NULL. */
static msgpack_object *field_of(const msgpack_object *frame, const char *key) {
    msgpack_object name = {.type = MSGPACK_OBJECT_STR, .via.str = {(uint32_t)strlen(key), key}};
    for (size_t i = 0; frame->type == MSGPACK_OBJECT_MAP && i < frame->via.map.size; i++) {
        if (msgpack_object_equal(frame->via.map.ptr[i].key, name)) {
            return &frame->via.map.ptr[i].val;
        }
    }
    return NULL;
}

static msgpack_object *find(const msgpack_object *frame, const char *key,
                            msgpack_object_type type) {
    msgpack_object *value = field_of(frame, key);
    return value && value->type == type ? value : NULL;
}

/* Whole numbers may come as integers. */
static double number_of(const msgpack_object *value) {
    if (!value) {
        return NAN;
    }
    bool whole = value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
                 value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
    return whole ? (double)value->via.i64 : value->via.f64;
}

/* Only a block has a start and an origin. */
static void shift_block(MendedStream *stream, const msgpack_object *frame) {
    msgpack_object *start = find(frame, "start", MSGPACK_OBJECT_POSITIVE_INTEGER);
    msgpack_object *origin = field_of(frame, "origin");
    if (!start || !origin) {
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
    double shifted = number_of(origin) + (double)stream->skipped / stream->rate;
    *origin = (msgpack_object){.type = MSGPACK_OBJECT_FLOAT64, .via.f64 = shifted};
}

static bool mend(Mender *mender, const msgpack_object *frame, Error *err) {
    const msgpack_object *name = find(frame, "stream", MSGPACK_OBJECT_STR);
    msgpack_object *sequence = find(frame, "seq", MSGPACK_OBJECT_POSITIVE_INTEGER);
    if (!name || !sequence) {
        return true;
    }
    size_t known = mender->names.count;
    size_t index = dictionary_add(&mender->names, name->via.str.ptr, name->via.str.size);
    if (index == MAX_STREAMS) {
        return FAIL(err, "it has more than the limit of %d streams", MAX_STREAMS);
    }
    if (index == known) {
        RESERVE(mender->streams, mender->capacity, known + 1);
        mender->streams[index] = (MendedStream){.expected = sequence->via.u64,
                                                .rate = number_of(field_of(frame, "rate"))};
    }
    MendedStream *stream = &mender->streams[index];
    if (sequence->via.u64 != stream->expected) {
        Frame gap = {.kind = FRAME_GAP,
                     .stream = mender->names.entries[index].key,
                     .text = "missed by this monitor"};
        frame_encode(&gap, stream->sequence++, &mender->output);
        stream->restarts = true;
    }
    stream->restarts |= find(frame, "text", MSGPACK_OBJECT_STR) != NULL; /* a gap of its own */
    stream->expected = sequence->via.u64 + 1;
    sequence->via.u64 = stream->sequence++;
    shift_block(stream, frame);
    return true;
}

static int add_to_output(void *mender, const char *bytes, size_t size) {
    buffer_add(&((Mender *)mender)->output, bytes, size);
    return 0;
}

bool mender_take(Mender *mender, const char *bytes, size_t size, Error *err) {
    mender->output.size = 0;
    OWNED_BY(msgpack_unpacked_destroy) msgpack_unpacked frame = {0};
    if (msgpack_unpack_next(&frame, bytes, size, &(size_t){0}) != MSGPACK_UNPACK_SUCCESS) {
        return FAIL(err, "a frame is not valid MessagePack");
    }
    if (!mend(mender, &frame.data, err)) {
        return false;
    }
    msgpack_packer packer;
    msgpack_packer_init(&packer, mender, add_to_output);
    msgpack_pack_object(&packer, frame.data);
    return true;
}

void mender_free(Mender *mender) {
    buffer_free(&mender->output);
    dictionary_free(&mender->names);
    free(mender->streams);
}
