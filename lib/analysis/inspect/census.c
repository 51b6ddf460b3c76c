#include "analysis/inspect/census.h"

#include "base/memory.h"

static StreamCensus *stream_of(Census *census, const Frame *frame) {
    size_t index = census->names.count;
    if (!names_find(&census->names, frame->stream, &index)) {
        names_add(&census->names, frame->stream);
        RESERVE(census->streams, census->capacity, index + 1);
        census->streams[index] = (StreamCensus){
            .name = frame->stream, .signal = frame->signal, .table = frame->table, .end_time = NAN};
    }
    return &census->streams[index];
}

static void add_block(StreamCensus *stream, const Block *block) {
    if (stream->rows == 0) {
        stream->first_time = block_time(block, stream->signal, 0);
    }
    stream->rows += block->count;
    stream->end_time = block_time(block, stream->signal, block->count);
    stream->clock_count += block->clock != stream->clock;
    stream->clock = block->clock;
}

static void add_gap(StreamCensus *stream, const char *reason) {
    if (stream->gap_count < GAPS_SHOWN) {
        stream->gaps[stream->gap_count] = (GapNote){reason, stream->rows, stream->end_time};
    }
    stream->gap_count++;
}

const StreamCensus *census_add(Census *census, const Frame *frame) {
    census->frames++;
    census->bytes += frame->size;
    if (frame->kind == FRAME_OPEN) {
        census->opening = frame->opening;
    }
    if (!frame->stream) {
        return NULL;
    }
    StreamCensus *stream = stream_of(census, frame);
    stream->bytes += frame->size;
    if (frame->kind == FRAME_SAMPLES) {
        add_block(stream, &frame->block);
    } else if (frame->kind == FRAME_ROWS) {
        stream->rows += frame->table->row_count;
    } else if (frame->kind == FRAME_GAP) {
        add_gap(stream, frame->text);
    }
    return stream;
}

void census_free(Census *census) {
    names_free(&census->names);
    free(census->streams);
}
