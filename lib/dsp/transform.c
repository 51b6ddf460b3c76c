#include "dsp/transform.h"

#include "base/simd_math.h"

#include <float.h>

Rows transform_holds_nothing(Transform *transform) {
    (void)transform;
    return (Rows){0};
}

void *batch_extend(Batch *batch, size_t count) {
    size_t size = count * layout_row_size(batch->layout);
    char *room = buffer_room(&batch->buffer, size);
    batch->buffer.size += size;
    return room;
}

Rows batch_take(Batch *batch) {
    Rows rows = {batch->buffer.bytes, batch->buffer.size / layout_row_size(batch->layout)};
    batch->buffer.size = 0;
    return rows;
}

VECTORISED bool rows_are_finite(Rows rows, Layout layout) {
    if (layout.type != SAMPLE_FLOAT32 && layout.type != SAMPLE_FLOAT64) {
        return true;
    }
    size_t count = rows.count * layout.channel_count;
    size_t whole = rows.count * layout_row_size(layout) / sizeof(Floats);
    Ints sound = ~(Ints){0};
    if (layout.type == SAMPLE_FLOAT32) {
        for (const Floats *x = rows.samples, *end = x + whole; x < end; x++) {
            sound &= (Floats)((Ints)*x & INT32_MAX) <= FLT_MAX;
        }
    } else {
        for (const Doubles *x = rows.samples, *end = x + whole; x < end; x++) {
            sound &= (Ints)(doubles_magnitude(*x) <= FLT_MAX);
        }
    }
    bool finite = true;
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        finite &= sound[lane] != 0;
    }
    for (size_t i = whole * sizeof(Floats) / sample_size(layout.type); i < count; i++) {
        finite &= fabs(sample_at(layout.type, rows.samples, i)) <= FLT_MAX;
    }
    return finite;
}
