#include "dsp/ring_buffer.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"

#include <string.h>

RingBuffer ring_new(size_t track_count, size_t capacity) {
    return (RingBuffer){track_count, capacity, 0, NEW(float, track_count *capacity)};
}

void ring_free(RingBuffer *ring) {
    free(ring->values);
    *ring = (RingBuffer){0};
}

void ring_write(RingBuffer *ring, size_t track, const float *values, size_t count) {
    float *slots = ring->values + track * ring->capacity;
    size_t at = (size_t)ring->end % ring->capacity;
    size_t before_wrap = size_min(count, ring->capacity - at);
    memcpy(slots + at, values, before_wrap * sizeof(float));
    memcpy(slots, values + before_wrap, (count - before_wrap) * sizeof(float));
}

float ring_at(const RingBuffer *ring, size_t track, int64_t row) {
    return ring->values[track * ring->capacity + (size_t)row % ring->capacity];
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

void ring_read(const RingBuffer *ring, size_t track, Span rows, double level, double *values) {
    const float *slots = ring->values + track * ring->capacity;
    size_t at = (size_t)rows.first % ring->capacity;
    size_t count = (size_t)span_length(rows);
    size_t before_wrap = size_min(count, ring->capacity - at);
    widen(slots + at, before_wrap, level, values);
    widen(slots, count - before_wrap, level, values + before_wrap);
}
