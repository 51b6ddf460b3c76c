#include "acquire/live/replay.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "formats/row_time.h"
#include "formats/spikes.h"
#include "stream/pace.h"
#include "table/axes.h"

typedef struct {
    Reader reader;
    Reader *source;
    Stage *stage;
    double speed;
    bool has_signal; /* which then sets the pace, since a table may be on another clock */

    Mark reached;  /* clock 0 until something has a time */
    double anchor; /* what clock_seconds reads at time 0 of that clock */

    Frame batch; /* rows that go out one at a time... */
    size_t next_row;
    Table row; /* ...in this */
} PacedReader;

/* `from` is where to start if the clock is new. Data that step back go out at once. */
static bool await_time(PacedReader *replay, Mark mark, double from, Error *err) {
    if (!isfinite(mark.time) || mark.clock < replay->reached.clock) {
        return true;
    }
    if (mark.clock > replay->reached.clock) {
        replay->anchor = clock_seconds() - from / replay->speed;
    }
    replay->reached = mark;
    return pace_wait(replay->stage, replay->anchor + mark.time / replay->speed, err);
}

static bool next_row(PacedReader *replay, Frame *frame, Error *err) {
    const Table *table = replay->batch.table;
    const Mark mark = row_time(table, replay->next_row);
    table_free(&replay->row);
    table_add_layout_of(&replay->row, table);
    table_append(&replay->row, table, replay->next_row++, 1);
    *frame = replay->batch;
    frame->table = &replay->row;
    if (replay->next_row == table->row_count) {
        replay->batch.table = NULL;
    }
    return await_time(replay, mark, mark.time, err);
}

static bool next_in_time(PacedReader *replay, Frame *frame, Error *err) {
    if (replay->batch.table != NULL) {
        return next_row(replay, frame, err);
    }
    if (!replay->source->next(replay->source, frame, err)) {
        return false;
    }
    replay->has_signal |= frame->signal != NULL;
    if (frame->kind == FRAME_SAMPLES) {
        const Block *block = &frame->block;
        const Mark end = {block->clock, block_time(block, frame->signal, block->count)};
        return await_time(replay, end, block_time(block, frame->signal, 0), err);
    }
    /* Spikes come whole, before the events, which would otherwise have to wait for the last. */
    const bool leads =
        frame->stream == intern(SPIKES_TABLE) && frame->stream != replay->reader.opening.main;
    if (frame->kind != FRAME_ROWS || replay->has_signal || leads || frame->table->row_count == 0) {
        return true;
    }
    replay->batch = *frame;
    replay->next_row = 0;
    return next_row(replay, frame, err);
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    if (!interrupt_requested() && !next_in_time((PacedReader *)reader, frame, err)) {
        return false;
    }
    if (interrupt_requested()) {
        *frame = (Frame){.kind = FRAME_CLOSE};
    }
    return true;
}

static void release(Reader *reader) {
    PacedReader *replay = (PacedReader *)reader;
    reader_close(replay->source);
    table_free(&replay->row);
}

Reader *replay_open(Reader *source, double speed, Stage *stage) {
    Reader *reader = reader_new(sizeof(PacedReader), source->name, &source->options);
    reader->next = next;
    reader->release = release;
    opening_inherit(&reader->opening, &source->opening);
    reader->opening.main = source->opening.main;
    reader->opening.live = true;

    PacedReader *replay = (PacedReader *)reader;
    replay->source = source;
    replay->stage = stage;
    replay->speed = speed;
    /* A saved stream may declare its signal after its first rows. */
    replay->has_signal = strstr(source->opening.main, "signal") != NULL;
    for (size_t i = 0; i < source->catalogue.count; i++) {
        const Frame declaration = stream_declaration(source->catalogue.streams[i]);
        catalogue_add_declared(&reader->catalogue, &declaration);
        replay->has_signal |= declaration.signal != NULL;
    }
    return reader;
}
