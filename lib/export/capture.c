#include "export/capture.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/text.h"
#include "stream/frame.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { REPLAY_BYTES = 256 << 10 };

bool capture_open(Capture *capture, const Output *beside, Error *err) {
    const char *folder = getenv("TMPDIR") ? getenv("TMPDIR") : "/var/tmp";
    const char *stem = beside->temporary ? beside->temporary : intern_format("%s/peck", folder);
    OWNED char *path = strdup(intern_format("%s.XXXXXX", stem));
    int fd = mkostemp(path, O_CLOEXEC);
    capture->file = (Output){.name = beside->temporary ? beside->name : folder, .fd = fd};
    return (fd >= 0 && unlink(path) == 0) || FAIL_SYSTEM(err, "%s", capture->file.name);
}

bool capture_add(Capture *capture, const Block *block, Error *err) {
    Block *last =
        capture->stretch_count > 0 ? &capture->stretches[capture->stretch_count - 1] : NULL;
    if (last && last->clock == block->clock && last->origin == block->origin &&
        last->start + (int64_t)last->count == block->start) {
        last->count += block->count;
    } else {
        RESERVE(capture->stretches, capture->capacity, capture->stretch_count + 1);
        capture->stretches[capture->stretch_count++] =
            (Block){block->clock, block->origin, block->start, block->count, NULL};
    }
    capture->row_count += block->count;
    return output_write(&capture->file, block->samples,
                        block->count * signal_row_size(capture->signal), err);
}

void capture_free(Capture *capture) {
    output_discard(&capture->file);
    free(capture->stretches);
}

bool capture_replay(const Capture *capture, size_t multiple,
                    bool (*take)(void *context, const Block *block, Error *err), void *context,
                    Error *err) {
    size_t row_size = signal_row_size(capture->signal);
    size_t most = multiple * size_max(REPLAY_BYTES / size_max(row_size * multiple, 1), 1);
    OWNED char *samples = NEW(char, most *row_size);
    Extent extent = {capture->file.name, capture->file.fd, 0};
    for (size_t s = 0; s < capture->stretch_count; s++) {
        const Block *stretch = &capture->stretches[s];
        for (size_t row = 0; row < stretch->count; row += most) {
            Block block = {stretch->clock, stretch->origin, stretch->start + (int64_t)row,
                           size_min(most, stretch->count - row), samples};
            if (!extent_read(extent, samples, block.count * row_size, err) ||
                !take(context, &block, err)) {
                return false;
            }
            extent.offset += (off_t)(block.count * row_size);
        }
    }
    return true;
}

bool capture_check_one_clock(const Capture *capture, const char *format, Error *err) {
    size_t count = capture->stretch_count;
    return count == 0 || capture->stretches[0].clock == capture->stretches[count - 1].clock ||
           FAIL(err,
                "%s has one clock and the signal has several; choose one with --where "
                "'" CLOCK_COLUMN " == 1'",
                format);
}
