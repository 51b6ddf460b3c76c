#include "stream/frame.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const char *frame_kind_name(FrameKind kind) {
    static const char *const names[] = {
        [FRAME_OPEN] = "open",       [FRAME_SIGNAL] = "signal",   [FRAME_TABLE] = "table",
        [FRAME_SAMPLES] = "samples", [FRAME_ROWS] = "rows",       [FRAME_GAP] = "gap",
        [FRAME_MARK] = "mark",       [FRAME_END] = "end",         [FRAME_ERROR] = "error",
        [FRAME_CHECK] = "check",     [FRAME_ARRIVAL] = "arrival", [FRAME_CLOSE] = "close",
    };
    return names[kind];
}

const char *storage_name(Storage storage) {
    return storage == STORED_FLOATS ? "float32" : storage == STORED_CODES ? "uint8" : "any";
}

/* A stream starts with a small map whose first key is "peck". */
bool stream_recognise(const void *head, size_t size) {
    const unsigned char *bytes = head;
    return size >= STREAM_MAGIC_BYTES && bytes[0] >> 4 == 0x8 &&
           memcmp(bytes + 1, "\xa4peck", STREAM_MAGIC_BYTES - 1) == 0;
}

void opening_add_stage(Opening *opening, Provenance stage) {
    RESIZE(opening->stages, opening->stage_count + 1);
    opening->stages[opening->stage_count++] = stage;
}

void opening_inherit(Opening *opening, const Opening *earlier) {
    opening->live = opening->live || earlier->live;
    opening->began = opening->began ? opening->began : earlier->began;
    for (size_t i = 0; i < earlier->stage_count; i++) {
        opening_add_stage(opening, earlier->stages[i]);
    }
}

bool extent_shrank(Extent extent, Error *err) {
    return FAIL(err, "%s: the file shrank while it was being read", extent.path);
}

bool extent_read(Extent extent, void *bytes, size_t size, Error *err) {
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(extent.fd, (char *)bytes + done, size - done, extent.offset + (off_t)done);
        if (got == 0) {
            return extent_shrank(extent, err);
        }
        if (got < 0 && errno != EINTR) {
            return FAIL_SYSTEM(err, "%s", extent.path);
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}
