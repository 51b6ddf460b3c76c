#include "dsp/transform.h"

#include "base/memory.h"

void *batch_extend(Batch *batch, size_t count) {
    size_t row_size = layout_row_size(batch->layout);
    batch->count += count;
    RESERVE(batch->bytes, batch->capacity, batch->count * row_size);
    return batch->bytes + (batch->count - count) * row_size;
}

Rows batch_take(Batch *batch) {
    Rows rows = {batch->bytes, batch->count};
    batch->count = 0;
    return rows;
}
