/* Frames to MessagePack. */
#pragma once

#include "base/buffer.h"
#include "stream/frame.h"

#include <msgpack.h>

/* Adds the frame's bytes to `out`. A SAMPLES frame stops where its samples begin, so that the
 * caller can send those from where they lie. A ROWS frame has all its table's rows. */
void frame_encode(const Frame *frame, uint64_t sequence, Buffer *out);

enum { MOST_OMISSIONS = 8 };

/* Long arrays that were left out of a frame's bytes, to be sent from where they lie. */
typedef struct {
    size_t count;
    size_t size; /* of them all */
    struct {
        size_t place; /* in the buffer */
        const void *bytes;
        size_t size;
    } items[MOST_OMISSIONS];
} Omissions;

/* The same, leaving out the longer blocks of a ROWS frame. `omitted` starts as {0}. */
void frame_encode_omitting(const Frame *frame, uint64_t sequence, Buffer *out, Omissions *omitted);

/* Adds a frame that has been parsed but not decoded. */
void frame_encode_object(const msgpack_object *frame, Buffer *out);
/* Adds a sound frame of a named stream, given as its bytes, with another sequence number. */
void frame_encode_renumbered(const Buffer *frame, uint64_t sequence, Buffer *out);
