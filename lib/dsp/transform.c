#include "dsp/transform.h"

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
