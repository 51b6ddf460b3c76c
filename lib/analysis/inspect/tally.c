#include "analysis/inspect/tally.h"

#include "base/memory.h"

static StreamTally *stream_of(Tally *tally, const Frame *frame) {
    size_t index = tally->names.count;
    if (!names_find(&tally->names, frame->stream, &index)) {
        names_add(&tally->names, frame->stream);
        RESERVE(tally->streams, tally->capacity, index + 1);
        tally->streams[index] = (StreamTally){
            .name = frame->stream, .signal = frame->signal, .table = frame->table, .end_time = NAN};
    }
    return &tally->streams[index];
}

static void add_block(StreamTally *stream, const Block *block) {
    if (stream->rows == 0) {
        stream->first_time = block_time(block, stream->signal, 0);
    }
    stream->rows += block->count;
    stream->end_time = block_time(block, stream->signal, block->count);
    stream->clock_count += block->clock != stream->clock;
    stream->clock = block->clock;
}

static void add_gap(StreamTally *stream, const char *reason) {
    if (stream->gap_count < GAPS_SHOWN) {
        stream->gaps[stream->gap_count] = (GapNote){reason, stream->rows, stream->end_time};
    }
    stream->gap_count++;
}

const StreamTally *tally_add(Tally *tally, const Frame *frame) {
    tally->frames++;
    tally->bytes += frame->size;
    if (frame->kind == FRAME_OPEN) {
        tally->opening = frame->opening;
    }
    if (!frame->stream) {
        return NULL;
    }
    StreamTally *stream = stream_of(tally, frame);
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

void tally_free(Tally *tally) {
    names_free(&tally->names);
    free(tally->streams);
}
