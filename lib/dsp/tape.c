#include "dsp/tape.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "dsp/grid.h"

Tape tape_new(size_t track_count, size_t capacity) {
    return (Tape){track_count, capacity, 0, NEW(float, track_count *capacity)};
}

void tape_free(Tape *tape) {
    free(tape->values);
    *tape = (Tape){0};
}

void tape_write(Tape *tape, size_t track, const float *values, size_t stride, size_t count) {
    float *ring = tape->values + track * tape->capacity;
    size_t at = (size_t)tape->end % tape->capacity;
    size_t before_wrap = size_min(count, tape->capacity - at);
#pragma GCC unroll 4
    for (size_t i = 0; i < before_wrap; i++) {
        ring[at + i] = values[i * stride];
    }
    for (size_t i = before_wrap; i < count; i++) {
        ring[i - before_wrap] = values[i * stride];
    }
}

float tape_at(const Tape *tape, size_t track, int64_t row) {
    return tape->values[track * tape->capacity + (size_t)row % tape->capacity];
}

VECTORISED static void widen(const float *in, size_t count, double level, double *out) {
    size_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        *(Doubles *)(out + i) = (Doubles){in[i], in[i + 1], in[i + 2], in[i + 3]} - level;
    }
    for (; i < count; i++) {
        out[i] = in[i] - level;
    }
}

void tape_read(const Tape *tape, size_t track, Span rows, double level, double *values) {
    const float *ring = tape->values + track * tape->capacity;
    size_t at = (size_t)rows.first % tape->capacity;
    size_t count = (size_t)span_length(rows);
    size_t before_wrap = size_min(count, tape->capacity - at);
    widen(ring + at, before_wrap, level, values);
    widen(ring, count - before_wrap, level, values + before_wrap);
}
