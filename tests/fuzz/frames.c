/* The frame decoder, and what stands before it on a tap: the messages and the resync. */
#include "base/memory.h"
#include "base/scalar.h"
#include "fuzz.h"
#include "stream/inlet.h"
#include "stream/link.h"
#include "stream/socket/message.h"
#include "stream/socket/tap_resync.h"
#include "table/axes.h"

typedef struct {
    Receiver receiver;
    Bytes rest;
    size_t step;
} MemoryReceiver;

static bool read_bytes(Receiver *receiver, void *bytes, size_t capacity, size_t *size,
                       Sender *output, Error *err) {
    (void)output;
    (void)err;
    MemoryReceiver *self = (MemoryReceiver *)receiver;
    *size = size_min(self->rest.size, size_min(capacity, self->step));
    memcpy(bytes, self->rest.bytes, *size);
    self->rest = (Bytes){self->rest.bytes + *size, self->rest.size - *size};
    return true;
}

static void close_receiver(Receiver *receiver, const Error *failure) {
    (void)receiver;
    (void)failure;
}

static bool decode_contents(Inlet *inlet, const Frame *frame, Error *err) {
    if (frame->kind == FRAME_SAMPLES) {
        OWNED double *values = NEW(double, frame->block.count * frame->signal->channel_count);
        block_values(&frame->block, frame->signal, values);
    }
    if (frame->kind != FRAME_ROWS) {
        return true;
    }
    OWNED_BY(table_free) Table piece = {0};
    table_add_columns_of(&piece, frame->table);
    const bool sound = inlet_rows(inlet, frame->table, err);
    if (sound) {
        table_expand_next(frame->table, &(size_t){0}, &piece);
    }
    return sound;
}

bool read_stream(Bytes stream, size_t step, Error *err) {
    MemoryReceiver memory = {
        {.name = "input", .finite = true, .read = read_bytes, .close = close_receiver},
        stream,
        step};
    Inlet *inlet = inlet_new(&memory.receiver);
    Frame frame;
    bool ok;
    do {
        ok = inlet_next(inlet, &frame, err) && decode_contents(inlet, &frame, err);
    } while (ok && frame.kind != FRAME_CLOSE);
    inlet_free(inlet);
    return ok;
}

/* Whether a stream is sound must not depend on how it is cut up on its way. */
void fuzz_frames(Bytes input) {
    Error err;
    const size_t step = 1 + take_choices(&input);
    const bool sound_whole = read_stream(input, SIZE_MAX, &err);
    const bool sound_in_steps = read_stream(input, step, &err);
    assert(sound_whole == sound_in_steps);
}

void fuzz_resync(Bytes input) {
    OWNED_BY(resync_free) TapResync resync = {0};
    Error err;
    for (bool ok = true; ok && input.size > 0;) {
        const Bytes part = take_part(&input);
        const Message message = message_decode(part.bytes, part.size);
        ok = message.kind != MESSAGE_DATA || resync_take(&resync, message.body, message.size, &err);
    }
}
