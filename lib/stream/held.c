#include "stream/held.h"

#include "base/memory.h"
#include "base/simd.h"
#include "dsp/transform.h"

#include <string.h>

/* How long a value must last to be held: both of these. */
typedef struct {
    double seconds;
    double rows;
} Duration;

static const Duration AFTER_LIVELY_SIGNAL = {0.01, 10};
/* A signal that moves by single steps of its converter often rests by chance. */
static const Duration AFTER_COARSE_SIGNAL = {0.1, 50};
/* Bounds the rows that wait, whatever rate a stream claims. */
static const double MOST_WAITING_BYTES = 64 << 20;

enum {
    HISTORY = 64,  /* rows that tell a lively signal from a coarse one */
    RARE_REST = 8, /* a lively one repeats fewer than one in this many of its values, */
    JUMP = 8,      /* or has just moved by this many times its smallest step */
};

/* Rows that repeat the row before them. */
typedef struct {
    int64_t first;
    int64_t end;
    int64_t needed; /* to be held */
} Run;

struct HeldDetector {
    const Signal *signal;
    bool *watched;
    size_t row_size;
    int64_t lively_repeats;
    int64_t coarse_repeats;
    bool in_stretch;
    int64_t first_row; /* of the stretch */
    char *history;     /* the rows before the block; row i is at i % HISTORY */
    Run *runs;         /* each channel's latest */
    BadSpanList bad;
    Block waiting; /* its samples are in the buffer */
    Buffer buffer;
    Buffer released; /* the rows that last stopped waiting */
};

static int64_t repeats_in(Duration duration, const Signal *signal) {
    double most = MOST_WAITING_BYTES / (double)signal_row_size(signal);
    return (int64_t)fmax(fmin(ceil(duration.seconds * signal->rate), most), duration.rows) - 1;
}

HeldDetector *held_detector_new(const Signal *signal, bool (*also)(size_t channel)) {
    HeldDetector *self = NEW(HeldDetector, 1);
    self->signal = signal;
    self->row_size = signal_row_size(signal);
    self->lively_repeats = repeats_in(AFTER_LIVELY_SIGNAL, signal);
    self->coarse_repeats = repeats_in(AFTER_COARSE_SIGNAL, signal);
    self->watched = NEW(bool, signal->channel_count);
    for (size_t c = 0; c < signal->channel_count; c++) {
        self->watched[c] = !signal->channels[c].auxiliary || (also && also(c));
    }
    self->runs = NEW(Run, signal->channel_count);
    self->history = NEW(char, HISTORY * self->row_size);
    return self;
}

void held_detector_free(HeldDetector *detector) {
    if (detector) {
        free(detector->watched);
        free(detector->runs);
        free(detector->history);
        bad_spans_free(&detector->bad);
        buffer_free(&detector->buffer);
        buffer_free(&detector->released);
        free(detector);
    }
}

static const char *row_at(const HeldDetector *self, const Block *block, int64_t row) {
    return row < block->start
               ? self->history + (size_t)row % HISTORY * self->row_size
               : (const char *)block->samples + (size_t)(row - block->start) * self->row_size;
}

/* The size of a channel's step into a row. */
static double step_at(const HeldDetector *self, const Block *block, int64_t row, size_t channel) {
    SampleType type = self->signal->type;
    return row <= self->first_row ? NAN
                                  : fabs(sample_at(type, row_at(self, block, row), channel) -
                                         sample_at(type, row_at(self, block, row - 1), channel));
}

/* Judges the steps that led to a run, whose first repeat is at `first`. */
static bool was_lively(const HeldDetector *self, const Block *block, int64_t first,
                       size_t channel) {
    size_t steps = 0;
    size_t rests = 0;
    double smallest = INFINITY;
    double step = NAN;
    for (int64_t row = first - HISTORY + 1; row < first; row++) {
        bool moved = step > 0;
        step = step_at(self, block, row, channel);
        steps += step > 0;
        rests += moved && step == 0;
        smallest = step > 0 && step < smallest ? step : smallest;
    }
    return RARE_REST * (rests + 1) <= steps || step >= JUMP * smallest;
}

/* Follows a run both ways from one of its rows. */
static void trace_run(HeldDetector *self, const Block *block, int64_t row, size_t channel) {
    int64_t first = row;
    while (first > block->start && step_at(self, block, first - 1, channel) == 0) {
        first--;
    }
    int64_t end = row + 1;
    while (end < block_end(block) && step_at(self, block, end, channel) == 0) {
        end++;
    }
    Run *run = &self->runs[channel];
    if (first != run->end) {
        bool matters = end - first >= self->lively_repeats || end == block_end(block);
        bool lively = matters && was_lively(self, block, first, channel);
        *run = (Run){first, end, lively ? self->lively_repeats : self->coarse_repeats};
    }
    run->end = end;
    if (end - run->first >= run->needed) {
        bad_spans_add(&self->bad, (BadSpan){run->first, end, (int32_t)channel, BAD_HELD});
    }
}

/* Whether any of a vector's worth of samples is the same in both. */
VECTOR_INLINE bool any_equal(SampleType type, const char *a, const char *b) {
    typedef int16_t Shorts VECTOR_OF(sizeof(Longs));
    Longs equal = type == SAMPLE_INT16     ? (Longs)(*(const Shorts *)a == *(const Shorts *)b)
                  : type == SAMPLE_INT32   ? (Longs)(*(const Ints *)a == *(const Ints *)b)
                  : type == SAMPLE_FLOAT32 ? (Longs)(*(const Floats *)a == *(const Floats *)b)
                                           : (Longs)(*(const Doubles *)a == *(const Doubles *)b);
    equal |= __builtin_shufflevector(equal, equal, 2, 3, 0, 1);
    return (equal[0] | equal[1]) != 0;
}

VECTOR_INLINE void probe_row(SampleType type, HeldDetector *self, const Block *block, int64_t row) {
    const Signal *signal = self->signal;
    const char *now = row_at(self, block, row);
    const char *before = row_at(self, block, row - 1);
    size_t size = sample_size(type);
    size_t lanes = sizeof(Longs) / size;
    for (size_t first = 0, count = signal->channel_count; first < count; first += lanes) {
        if (first + lanes <= count && !any_equal(type, now + first * size, before + first * size)) {
            continue;
        }
        for (size_t c = first; c < size_min(first + lanes, count); c++) {
            if (sample_at(type, now, c) - sample_at(type, before, c) == 0 && self->watched[c] &&
                row >= self->runs[c].end) {
                trace_run(self, block, row, c);
            }
        }
    }
}

/* A run that is long enough cannot fall between two probes. The two ends of the block are probed
 * too, since a run there may be part of a longer one. */
VECTOR_INLINE void probe_block(SampleType type, HeldDetector *self, const Block *block) {
    int64_t last = block_end(block) - 1;
    if (block->start > self->first_row) {
        probe_row(type, self, block, block->start);
    }
    for (int64_t row = block->start; row < last;) {
        row = row + self->lively_repeats < last ? row + self->lively_repeats : last;
        probe_row(type, self, block, row);
    }
}

static void keep_history(HeldDetector *self, const Block *block) {
    int64_t end = block_end(block);
    for (int64_t row = end - (int64_t)size_min(block->count, HISTORY); row < end;) {
        size_t slot = (size_t)row % HISTORY;
        size_t count = size_min(HISTORY - slot, (size_t)(end - row));
        memcpy(self->history + slot * self->row_size, row_at(self, block, row),
               count * self->row_size);
        row += (int64_t)count;
    }
}

/* The first row of a run that reaches `end` and is still too short to tell. */
static int64_t first_undecided(const HeldDetector *self, int64_t end) {
    int64_t first = end;
    for (const Run *run = self->runs; run < self->runs + self->signal->channel_count; run++) {
        if (run->end == end && end - run->first < run->needed && run->first < first) {
            first = run->first;
        }
    }
    return first;
}

/* Takes the waiting rows that come before `end`. */
static Block release(HeldDetector *self, int64_t end) {
    Block part = self->waiting;
    part.count = size_min(part.count, (size_t)(end - part.start));
    size_t size = part.count * self->row_size;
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

VECTORISED static void probe(HeldDetector *self, const Block *block) {
    WITH_CONSTANT_TYPE(probe_block, self->signal->type, self, block);
}

DecidedRows held_detector_run(HeldDetector *detector, const Block *block) {
    if (!detector->in_stretch) {
        detector->waiting = (Block){block->clock, block->origin, block->start};
        detector->first_row = block->start;
        detector->bad.count = 0;
        for (size_t c = 0; c < detector->signal->channel_count; c++) {
            detector->runs[c] = (Run){block->start, block->start};
        }
    }
    bad_spans_forget(&detector->bad, detector->waiting.start);
    bad_spans_add_all(&detector->bad, block, 0);
    probe(detector, block);
    keep_history(detector, block);
    detector->in_stretch = true;

    int64_t end = first_undecided(detector, block_end(block));
    Block earlier = release(detector, end);
    Block later = *block;
    later.count = end > block->start ? (size_t)(end - block->start) : 0;
    later.bad = earlier.bad;

    size_t row_size = detector->row_size;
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
