#include "frames/stream_counts.h"

#include "base/memory.h"
#include "table/axes.h"

static StreamCount *stream_of(StreamCounts *counts, const Frame *frame) {
    size_t index = counts->names.count;
    if (!names_find(&counts->names, frame->stream, &index)) {
        names_add(&counts->names, frame->stream);
        RESERVE(counts->streams, counts->capacity, index + 1);
        counts->streams[index] = (StreamCount){
            .name = frame->stream, .signal = frame->signal, .table = frame->table, .end_time = NAN};
    }
    return &counts->streams[index];
}

static void add_block(StreamCount *stream, const Block *block) {
    if (stream->rows == 0) {
        stream->first_time = block_time(block, stream->signal, 0);
    }
    stream->rows += block->count;
    stream->end_time = block_time(block, stream->signal, block->count);
    stream->clock_count += block->clock != stream->clock;
    stream->clock = block->clock;
}

static void add_gap(StreamCount *stream, const char *reason) {
    if (stream->gap_count < GAPS_SHOWN) {
        stream->gaps[stream->gap_count] = (GapNote){reason, stream->rows, stream->end_time};
    }
    stream->gap_count++;
}

const StreamCount *stream_counts_add(StreamCounts *counts, const Frame *frame) {
    counts->frames++;
    counts->bytes = frame->position + frame->size;
    if (frame->kind == FRAME_OPEN) {
        counts->opening = frame->opening;
    }
    if (!frame->stream) {
        return NULL;
    }
    StreamCount *stream = stream_of(counts, frame);
    stream->bytes += frame->size;
    if (frame->kind == FRAME_SAMPLES) {
        add_block(stream, &frame->block);
    } else if (frame->kind == FRAME_ROWS) {
        stream->rows += table_long_rows(frame->table);
    } else if (frame->kind == FRAME_GAP) {
        add_gap(stream, frame->text);
    }
    return stream;
}

void stream_counts_free(StreamCounts *counts) {
    names_free(&counts->names);
    free(counts->streams);
}
