#include "formats/capture.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/text.h"
#include "stream/frame.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { REPLAY_VALUES = 64 << 10 };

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
                    bool (*take)(void *context, const Replay *part, Error *err), void *context,
                    Error *err) {
    const Signal *signal = capture->signal;
    size_t row_size = signal_row_size(signal);
    size_t most = multiple * (REPLAY_VALUES / (signal->channel_count + 1) / multiple + 1);
    OWNED char *samples = NEW(char, (most * row_size));
    OWNED double *values = NEW(double, (most * signal->channel_count));
    OWNED double *times = NEW(double, most);
    Replay part = {signal, .times = times, .values = values};
    for (size_t s = 0; s < capture->stretch_count; s++) {
        const Block *stretch = &capture->stretches[s];
        for (size_t first = 0; first < stretch->count; first += most) {
            part.block = (Block){stretch->clock, stretch->origin, stretch->start + (int64_t)first,
                                 size_min(most, stretch->count - first), samples};
            Extent extent = {capture->file.name, capture->file.fd,
                             (off_t)(part.rows_before * row_size)};
            if (!extent_read(extent, samples, part.block.count * row_size, err)) {
                return false;
            }
            block_values(&part.block, signal, values);
            for (size_t row = 0; row < part.block.count; row++) {
                times[row] = block_time(&part.block, signal, row);
            }
            if (!take(context, &part, err)) {
                return false;
            }
            part.rows_before += part.block.count;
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
