#include "stream/socket/tap_resync.h"

#include "base/limits.h"
#include "base/memory.h"
#include "stream/decode.h"
#include "stream/encode.h"
#include "stream/frame_length.h"

struct ResyncStream {
    uint64_t expected; /* the sender's number for its next frame */
    uint64_t sequence; /* ours */
};

static msgpack_object *find(const msgpack_object *frame, const char *key,
                            msgpack_object_type type) {
    msgpack_object *value = decode_field(frame, key);
    return value->type == type ? value : NULL;
}

static bool renumber(TapResync *resync, const msgpack_object *frame, Error *err) {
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
        resync->streams[index] = (ResyncStream){.expected = sequence->via.u64};
    }
    ResyncStream *stream = &resync->streams[index];
    if (sequence->via.u64 != stream->expected) {
        Frame gap = {
            .kind = FRAME_GAP, .stream = resync->names.entries[index].key, .text = TAP_GAP_TEXT};
        frame_encode(&gap, stream->sequence++, &resync->output);
    }
    stream->expected = sequence->via.u64 + 1;
    sequence->via.u64 = stream->sequence++;
    return true;
}

bool resync_take(TapResync *resync, const char *bytes, size_t size, Error *err) {
    resync->output.size = 0;
    OWNED_BY(msgpack_unpacked_destroy) msgpack_unpacked frame = {0};
    FrameLength progress = {0};
    if (!frame_length(&progress, bytes, size, err)) {
        return false;
    }
    if (!progress.whole ||
        msgpack_unpack_next(&frame, bytes, size, &(size_t){0}) != MSGPACK_UNPACK_SUCCESS) {
        return FAIL(err, "a frame is not valid MessagePack");
    }
    if (!renumber(resync, &frame.data, err)) {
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
