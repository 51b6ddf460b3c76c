#include "signal/block_queue.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <string.h>

/* Followed by the block's bad spans and its samples. */
typedef struct {
    const char *gap; /* NULL for a block */
    Block block;
    size_t sample_bytes;
} Entry;

bool block_queue_add(BlockQueue *queue, const Block *block, const Signal *signal, Error *err) {
    Entry entry = {NULL, *block, block->count * signal_row_size(signal)};
    size_t span_bytes = block->bad.count * sizeof(BadSpan);
    return spill_add(&queue->spill, &entry, sizeof entry, err) &&
           (span_bytes == 0 || spill_add(&queue->spill, block->bad.items, span_bytes, err)) &&
           spill_add(&queue->spill, block->samples, entry.sample_bytes, err);
}

bool block_queue_add_gap(BlockQueue *queue, const char *reason, Error *err) {
    return spill_add(&queue->spill, &(Entry){reason}, sizeof(Entry), err);
}

/* Copies the next bytes, since they may lie at any address. */
static bool read_into(const Spill *spill, uint64_t *offset, void *to, size_t size, Error *err) {
    const void *bytes = size > 0 ? spill_read(spill, *offset, size, to, err) : to;
    if (bytes && bytes != to) {
        memcpy(to, bytes, size);
    }
    *offset += size;
    return bytes != NULL;
}

static bool read_entry(const Spill *spill, uint64_t *offset, Entry *entry, Buffer *scratch,
                       Error *err) {
    if (!read_into(spill, offset, entry, sizeof *entry, err)) {
        return false;
    }
    size_t span_bytes = entry->block.bad.count * sizeof(BadSpan);
    char *room = buffer_room(scratch, span_bytes + entry->sample_bytes + 1);
    entry->block.bad.items = (const BadSpan *)room;
    entry->block.samples = room + span_bytes;
    return read_into(spill, offset, room, span_bytes, err) &&
           read_into(spill, offset, room + span_bytes, entry->sample_bytes, err);
}

bool block_queue_drain(BlockQueue *queue, QueueReader reader, Stage *stage, Error *err) {
    OWNED_BY(spill_free) Spill spill = queue->spill;
    OWNED_BY(buffer_free) Buffer scratch = {0};
    *queue = (BlockQueue){0};
    for (uint64_t offset = 0; offset < spill.size;) {
        Entry entry;
        if (!read_entry(&spill, &offset, &entry, &scratch, err) ||
            !(entry.gap ? reader.gap(stage, entry.gap, err)
                        : reader.block(stage, &entry.block, err))) {
            return false;
        }
    }
    return true;
}
