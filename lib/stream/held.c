#include "stream/held.h"

#include "base/memory.h"
#include "dsp/transform.h"

#include <string.h>

/* A value is held when it lasts for both of these. Shorter runs come by chance in quiet signals. */
static const double SHORTEST_SECONDS = 0.02;
static const double SHORTEST_ROWS = 10;
/* Bounds the rows that wait, whatever rate a stream claims. */
static const double MOST_WAITING_BYTES = 64 << 20;

struct HeldDetector {
    const Signal *signal;
    int64_t repeats; /* that make a value held */
    BadSpan *runs;   /* each channel's latest run of repeats, however short */
    BadSpanList bad;
    bool in_stretch;
    char *last_row;
    Block waiting; /* its samples are in the buffer */
    Buffer buffer;
    Buffer released; /* the rows that last stopped waiting */
};

HeldDetector *held_detector_new(const Signal *signal) {
    HeldDetector *self = NEW(HeldDetector, 1);
    double rows = fmin(ceil(SHORTEST_SECONDS * signal->rate),
                       MOST_WAITING_BYTES / (double)signal_row_size(signal));
    self->signal = signal;
    self->repeats = (int64_t)fmax(rows, SHORTEST_ROWS) - 1;
    self->runs = NEW(BadSpan, signal->channel_count);
    self->last_row = NEW(char, signal_row_size(signal));
    return self;
}

void held_detector_free(HeldDetector *detector) {
    if (detector) {
        free(detector->runs);
        free(detector->last_row);
        bad_spans_free(&detector->bad);
        buffer_free(&detector->buffer);
        buffer_free(&detector->released);
        free(detector);
    }
}

/* Whether a row of the block has the value of the row before it. */
static bool repeats_at(const HeldDetector *self, const Block *block, int64_t row, size_t channel) {
    if (row == block->start && !self->in_stretch) {
        return false;
    }
    size_t row_size = signal_row_size(self->signal);
    const char *now = (const char *)block->samples + (size_t)(row - block->start) * row_size;
    const char *before = row == block->start ? self->last_row : now - row_size;
    return sample_at(self->signal->type, now, channel) ==
           sample_at(self->signal->type, before, channel);
}

/* Follows a run of repeats both ways from one of its rows. */
static void trace_run(HeldDetector *self, const Block *block, int64_t row, size_t channel) {
    BadSpan *run = &self->runs[channel];
    int64_t first = row;
    while (first > block->start && repeats_at(self, block, first - 1, channel)) {
        first--;
    }
    int64_t end = row + 1;
    while (end < block_end(block) && repeats_at(self, block, end, channel)) {
        end++;
    }
    *run = (BadSpan){first == run->end ? run->first : first, end, (int32_t)channel, BAD_HELD};
    if (run->end - run->first >= self->repeats) {
        bad_spans_add(&self->bad, *run);
    }
}

static inline __attribute__((always_inline)) void probe_row(SampleType type, HeldDetector *self,
                                                            const Block *block, int64_t row,
                                                            const char *now, const char *before) {
    const Signal *signal = self->signal;
    for (size_t c = 0, count = signal->channel_count; c < count; c++) {
        if (sample_at(type, now, c) == sample_at(type, before, c) &&
            !signal->channels[c].auxiliary && row >= self->runs[c].end) {
            trace_run(self, block, row, c);
        }
    }
}

/* A run that is long enough has one of every `repeats` rows in it, so only those are looked at, and
 * the two ends of the block, where a run may join another. */
static inline __attribute__((always_inline)) void probe_block(SampleType type, HeldDetector *self,
                                                              const Block *block) {
    size_t row_size = signal_row_size(self->signal);
    const char *samples = block->samples;
    if (self->in_stretch) {
        probe_row(type, self, block, block->start, samples, self->last_row);
    }
    for (size_t i = 0; i < block->count - 1;) {
        i = size_min(i + (size_t)self->repeats, block->count - 1);
        const char *now = samples + i * row_size;
        probe_row(type, self, block, block->start + (int64_t)i, now, now - row_size);
    }
    memcpy(self->last_row, samples + (block->count - 1) * row_size, row_size);
}

/* The first row of a run that reaches `end` and is still too short to tell. */
static int64_t first_undecided(const HeldDetector *self, int64_t end) {
    int64_t first = end;
    for (const BadSpan *run = self->runs; run < self->runs + self->signal->channel_count; run++) {
        if (run->end == end && end - run->first < self->repeats && run->first < first) {
            first = run->first;
        }
    }
    return first;
}

/* Takes the waiting rows that come before `end`. */
static Block release(HeldDetector *self, int64_t end) {
    Block part = self->waiting;
    part.count = size_min(part.count, (size_t)(end - part.start));
    size_t size = part.count * signal_row_size(self->signal);
    self->released.size = 0;
    if (size > 0) {
        buffer_add(&self->released, self->buffer.bytes, size);
        self->buffer.size -= size;
        memmove(self->buffer.bytes, self->buffer.bytes + size, self->buffer.size);
    }
    self->waiting.start += (int64_t)part.count;
    self->waiting.count -= part.count;
    part.samples = self->released.bytes;
    part.bad = bad_spans_merged(&self->bad);
    return part;
}

DecidedRows held_detector_run(HeldDetector *detector, const Block *block) {
    if (!detector->in_stretch) {
        detector->waiting = (Block){block->clock, block->origin, block->start};
        detector->bad.count = 0;
        for (size_t c = 0; c < detector->signal->channel_count; c++) {
            detector->runs[c] = (BadSpan){block->start, block->start};
        }
    }
    bad_spans_forget(&detector->bad, detector->waiting.start);
    bad_spans_add_all(&detector->bad, block, 0);
    WITH_CONSTANT_TYPE(probe_block, detector->signal->type, detector, block);
    detector->in_stretch = true;

    int64_t end = first_undecided(detector, block_end(block));
    Block earlier = release(detector, end);
    Block later = *block;
    later.count = end > block->start ? (size_t)(end - block->start) : 0;
    later.bad = earlier.bad;

    size_t row_size = signal_row_size(detector->signal);
    size_t left = block->count - later.count;
    if (left > 0) {
        buffer_add(&detector->buffer, (const char *)block->samples + later.count * row_size,
                   left * row_size);
    }
    detector->waiting.start = end;
    detector->waiting.count += left;
    return (DecidedRows){{earlier, later}};
}

DecidedRows held_detector_finish(HeldDetector *detector) {
    detector->in_stretch = false;
    return (DecidedRows){{release(detector, block_end(&detector->waiting))}};
}
