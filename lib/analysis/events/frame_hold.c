#include "analysis/events/frame_hold.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <unistd.h>

/* Goes before a frame's bytes. The name is interned, so its address stays good. */
typedef struct {
    const char *stream;
    size_t size;
    size_t kind;
} Heading;

/* By default /tmp is often held in memory, which a long recording would exhaust. */
static const char *folder(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

static bool fail_holding(Error *err) {
    return FAIL_SYSTEM(err, "cannot hold the signal in %s (set TMPDIR to use another folder)",
                       folder());
}

static FILE *open_nameless(void) {
    OWNED char *path = NULL;
    if (asprintf(&path, "%s/peck-XXXXXX", folder()) < 0) {
        memory_exhausted();
    }
    int fd = mkstemp(path);
    return fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w+") : NULL;
}

bool frame_hold_add(FrameHold *hold, const Frame *frame, Error *err) {
    if (!hold->file) {
        hold->file = open_nameless();
    }
    Heading heading = {frame->stream, frame->size, frame->kind};
    return (hold->file && fwrite(&heading, sizeof heading, 1, hold->file) == 1 &&
            fwrite(frame->bytes, frame->size, 1, hold->file) == 1) ||
           fail_holding(err);
}

bool frame_hold_release(FrameHold *hold, Stage *stage, Error *err) {
    if (!hold->file) {
        return true;
    }
    if (fseek(hold->file, 0, SEEK_SET) != 0) {
        return fail_holding(err);
    }
    OWNED_BY(buffer_free) Buffer buffer = {0};
    for (Heading heading; fread(&heading, sizeof heading, 1, hold->file) == 1;) {
        char *bytes = buffer_room(&buffer, heading.size);
        if (fread(bytes, heading.size, 1, hold->file) != 1) {
            return fail_holding(err);
        }
        Frame frame = {(FrameKind)heading.kind, heading.stream, .bytes = bytes,
                       .size = heading.size};
        if (!stage_put(stage, &frame, err)) {
            return false;
        }
    }
    bool ok = !ferror(hold->file) || fail_holding(err);
    frame_hold_free(hold);
    return ok;
}

void frame_hold_free(FrameHold *hold) {
    if (hold->file) {
        fclose(hold->file);
    }
    hold->file = NULL;
}
