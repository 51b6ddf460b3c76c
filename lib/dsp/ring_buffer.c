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

VECTORISED static void subtract(const float *in, size_t count, float level, float *out) {
    size_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES) {
        *(Floats *)(out + i) = *(const Floats *)(in + i) - level;
    }
    for (; i < count; i++) {
        out[i] = in[i] - level;
    }
}

/* The rows lie in two parts, of which the second is at the start of the track. */
typedef struct {
    const float *values[2];
    size_t counts[2];
} Wrapped;

static Wrapped locate(const RingBuffer *ring, size_t track, Span rows) {
    const float *slots = ring->values + track * ring->capacity;
    size_t at = (size_t)rows.first % ring->capacity;
    size_t count = (size_t)span_length(rows);
    size_t before_wrap = size_min(count, ring->capacity - at);
    return (Wrapped){{slots + at, slots}, {before_wrap, count - before_wrap}};
}

void ring_read(const RingBuffer *ring, size_t track, Span rows, double level, double *values) {
    Wrapped parts = locate(ring, track, rows);
    widen(parts.values[0], parts.counts[0], level, values);
    widen(parts.values[1], parts.counts[1], level, values + parts.counts[0]);
}

void ring_read_floats(const RingBuffer *ring, size_t track, Span rows, float level, float *values) {
    Wrapped parts = locate(ring, track, rows);
    subtract(parts.values[0], parts.counts[0], level, values);
    subtract(parts.values[1], parts.counts[1], level, values + parts.counts[0]);
}
