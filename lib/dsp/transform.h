/* A filter from samples to samples. How a stretch is cut into calls never changes its output. */
#pragma once

#include "base/buffer.h"
#include "base/samples.h"
#include "base/scalar.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* How rows of samples are stored. */
typedef struct {
    SampleType type;
    size_t channel_count;
} Layout;

typedef struct {
    const void *samples; /* at any address */
    size_t count;
} Rows;

/* The rows that a step returns last until the next step. */
typedef struct Transform Transform;
struct Transform {
    Rows (*run)(Transform *transform, Rows rows);
    /* Returns the next of the rows that are still held. Once it has returned none, the transform is
     * ready for another stretch. */
    Rows (*finish)(Transform *transform);
    void (*free)(Transform *transform);
    SampleType type; /* of the output */
};

/* The `finish` step of a transform that works row by row. */
Rows transform_holds_nothing(Transform *transform);

/* The rows that a transform will return next. Starts with only its layout. */
typedef struct {
    Layout layout;
    Buffer buffer;
} Batch;

/* Returns where to write `count` more rows. */
void *batch_extend(Batch *batch, size_t count);
/* Returns the rows, and starts another batch in the same place. */
Rows batch_take(Batch *batch);

/* The floating type that holds every value of `type` exactly. */
static inline SampleType layout_output_type(Layout layout) {
    return layout.type == SAMPLE_INT16 || layout.type == SAMPLE_FLOAT32 ? SAMPLE_FLOAT32
                                                                        : SAMPLE_FLOAT64;
}

static inline size_t layout_row_size(Layout layout) {
    return layout.channel_count * sample_size(layout.type);
}

/* At most `most` rows, from row `first` on. */
static inline Rows rows_part(Rows rows, Layout layout, size_t first, size_t most) {
    size_t left = rows.count - first;
    return (Rows){(const char *)rows.samples + first * layout_row_size(layout),
                  left < most ? left : most};
}

/* What is beyond the range of a float counts as not finite, here and in every filter. */
bool rows_are_finite(Rows rows, Layout layout);

/* Sample i of those stored at any address. */
static inline double sample_at(SampleType type, const void *samples, size_t i) {
    typedef int16_t Int16 __attribute__((aligned(1), may_alias));
    typedef int32_t Int32 __attribute__((aligned(1), may_alias));
    typedef float Float32 __attribute__((aligned(1), may_alias));
    typedef double Float64 __attribute__((aligned(1), may_alias));
    switch (type) {
    case SAMPLE_INT16:
        return ((const Int16 *)samples)[i];
    case SAMPLE_INT32:
        return ((const Int32 *)samples)[i];
    case SAMPLE_FLOAT32:
        return ((const Float32 *)samples)[i];
    default:
        return ((const Float64 *)samples)[i];
    }
}

/* Filters work on each channel's distance from its first sample, its level, so that an offset costs
 * no precision and a flat channel stays exactly flat. A first sample beyond any converter's range
 * would swamp the rest, and gives a level of zero. */
#define MAX_LEVEL 0x1p31

/* Calls an inline function with the type as a constant, so that each type gets its own loop. */
#define WITH_CONSTANT_TYPE(function, type, ...)                                                    \
    ((type) == SAMPLE_INT16     ? function(SAMPLE_INT16, __VA_ARGS__)                              \
     : (type) == SAMPLE_INT32   ? function(SAMPLE_INT32, __VA_ARGS__)                              \
     : (type) == SAMPLE_FLOAT32 ? function(SAMPLE_FLOAT32, __VA_ARGS__)                            \
                                : function(SAMPLE_FLOAT64, __VA_ARGS__))
