#include "align/frame_hold.h"

#include "base/buffer.h"
#include "base/memory.h"

/* Goes before a frame's bytes. The name is interned, so its address stays good. */
typedef struct {
    const char *stream;
    size_t size;
    size_t kind;
} HeldFrame;

bool frame_hold_add(FrameHold *hold, const Frame *frame, Error *err) {
    HeldFrame heading = {frame->stream, frame->size, frame->kind};
    struct iovec parts[] = {{&heading, sizeof heading}, output_part(frame->bytes, frame->size)};
    return (hold->count++ > 0 || output_open_scratch(&hold->file, NULL, err)) &&
           output_write_parts(&hold->file, parts, COUNT_OF(parts), err);
}

static bool take(Extent *next, void *bytes, size_t size, Error *err) {
    const bool read = extent_read(*next, bytes, size, err);
    next->offset += (off_t)size;
    return read;
}

bool frame_hold_release(FrameHold *hold, Stage *stage, Error *err) {
    OWNED_BY(buffer_free) Buffer buffer = {0};
    Extent next = {hold->file.name, hold->file.fd, 0};
    for (HeldFrame heading; hold->count > 0; hold->count--) {
        if (!take(&next, &heading, sizeof heading, err) ||
            !take(&next, buffer_room(&buffer, heading.size), heading.size, err)) {
            return false;
        }
        Frame frame = {(FrameKind)heading.kind, heading.stream, .bytes = buffer.bytes,
                       .size = heading.size};
        if (!stage_put(stage, &frame, err)) {
            return false;
        }
    }
    frame_hold_free(hold);
    return true;
}

void frame_hold_free(FrameHold *hold) {
    output_discard(&hold->file);
}
