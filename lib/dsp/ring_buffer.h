/* The latest rows of some tracks, in a ring. Rows are numbered from the first ever written. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Rows from `first` up to `end`. */
typedef struct {
    int64_t first;
    int64_t end;
} Span;

typedef struct {
    size_t track_count;
    size_t capacity;
    int64_t end;   /* rows written; whoever writes the tracks moves it on */
    float *values; /* a track after another */
} RingBuffer;

RingBuffer ring_new(size_t track_count, size_t capacity);
void ring_free(RingBuffer *ring);

/* Writes `count` values after the end of a track. */
void ring_write(RingBuffer *ring, size_t track, const float *values, size_t count);

/* These read rows that the ring still holds. `level` is taken from each value. */
float ring_at(const RingBuffer *ring, size_t track, int64_t row);
void ring_read(const RingBuffer *ring, size_t track, Span rows, double level, double *values);
void ring_read_floats(const RingBuffer *ring, size_t track, Span rows, float level, float *values);

static inline int64_t span_length(Span span) {
    return span.end - span.first;
}

/* Its length is zero or less when they do not meet. */
static inline Span span_overlap(Span a, Span b) {
    return (Span){a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end};
}

/* The shortest span that holds both. */
static inline Span span_hull(Span a, Span b) {
    return (Span){a.first < b.first ? a.first : b.first, a.end > b.end ? a.end : b.end};
}

static inline Span span_shift(Span span, int64_t rows) {
    return (Span){span.first + rows, span.end + rows};
}
