#include "acquire/live/feed.h"

#include "acquire/live/data_age.h"
#include "base/clock.h"
#include "base/memory.h"
#include "formats/row_time.h"
#include "formats/table_signal.h"

static FeedStream *stream_of(Feed *feed, const Frame *frame) {
    for (size_t i = 0; i < feed->stream_count; i++) {
        if (feed->streams[i].own_name == frame->stream) {
            return &feed->streams[i];
        }
    }
    RESIZE(feed->streams, feed->stream_count + 1);
    FeedStream *stream = &feed->streams[feed->stream_count++];
    *stream = (FeedStream){.own_name = frame->stream,
                           .name = rig_stream_name(feed->operand.rig, frame->stream),
                           .is_signal = frame->signal != NULL};
    return stream;
}

/* Events time a clock only for want of samples, which leave their source more promptly. */
static void note_time(Feed *feed, FeedStream *stream, const Frame *frame) {
    const Block *block = &frame->block;
    if (frame->kind == FRAME_SAMPLES) {
        if (feed->clock == 0) {
            arrivals_free(&feed->arrivals);
        }
        feed->clock = block->clock;
        stream->seconds += (double)block->count / frame->signal->rate;
        feed->seconds = fmax(feed->seconds, stream->seconds);
        const Mark end = {block->clock, block_time(block, frame->signal, block->count)};
        arrivals_add(&feed->arrivals, end, feed->heard);
    } else if (frame->kind == FRAME_ROWS && frame->table->row_count > 0 && feed->clock == 0 &&
               strcmp(stream->own_name, "events") == 0) {
        const Mark last = row_time(frame->table, frame->table->row_count - 1);
        arrivals_add(&feed->arrivals, last, feed->heard);
    }
}

/* False when the feed has been cancelled meanwhile. */
static bool hand_over(Feed *feed, Frame frame) {
    FeedStream *stream = stream_of(feed, &frame);
    feed->heard = clock_seconds();
    note_time(feed, stream, &frame);
    stream->ended = frame.kind == FRAME_END;
    if (frame.kind != FRAME_MARK) {
        stream->in_stretch = frame.kind == FRAME_SAMPLES;
    }
    feed->frame = frame;
    feed->frame.stream = stream->name;
    feed->has_frame = true;
    return coroutine_yield();
}

static bool open_source(Feed *feed, Error *err) {
    ReadOptions options = feed->options;
    options.follow |= address_is_pipe(feed->operand.address);
    Reader *reader = reader_open(feed->operand.address, &options, err);
    if (reader != NULL && reader->is_table && options.first && !isnan(options.rate)) {
        reader = table_signal_open(reader, err);
    }
    feed->reader = reader;
    feed->live = reader != NULL && (reader->opening.live || feed->options.follow);
    return reader != NULL;
}

static void run(void *context) {
    Feed *feed = context;
    bool going = open_source(feed, &feed->error);
    Reader *reader = feed->reader;
    for (size_t i = 0, count = going ? reader->catalogue.count : 0; going && i < count; i++) {
        going = hand_over(feed, stream_declaration(reader->catalogue.streams[i]));
    }
    DataAge age = {.has_backlog = going && follows_file(feed->operand.address, &feed->options)};
    for (Frame frame; going && data_age_next(&age, reader, &frame, &feed->error);) {
        going = frame.kind != FRAME_CLOSE && hand_over(feed, frame);
    }
}

void feed_init(Feed *feed, Operand operand, const ReadOptions *options) {
    *feed = (Feed){.operand = operand, .options = *options, .coroutine = coroutine_new(run, feed)};
    feed->options.outlet = NULL;
    feed->options.alone = true;
}

void feed_step(Feed *feed) {
    if (!feed->has_frame && coroutine_can_run(feed->coroutine)) {
        coroutine_resume(feed->coroutine);
    }
}

static void close_reader(void *context) {
    Feed *feed = context;
    reader_close(feed->reader);
    feed->reader = NULL;
}

void feed_close(Feed *feed) {
    coroutine_free(feed->coroutine);
    feed->coroutine = coroutine_new(close_reader, feed);
    feed->closed = true;
}

bool feed_next_break(Feed *feed, const char *reason, bool ends, Frame *frame) {
    for (size_t i = 0; i < feed->stream_count; i++) {
        FeedStream *stream = &feed->streams[i];
        const bool broken = stream->is_signal ? stream->in_stretch : ends && !stream->broken;
        if (!stream->ended && ((reason != NULL && broken) || ends)) {
            const bool gap = reason != NULL && broken;
            *frame = (Frame){gap ? FRAME_GAP : FRAME_END, stream->name, .text = reason};
            stream->in_stretch = false;
            stream->broken = ends;
            stream->ended = !gap;
            return true;
        }
    }
    return false;
}

void feed_free(Feed *feed) {
    coroutine_cancel(feed->coroutine);
    while (!coroutine_finished(feed->coroutine)) {
        coroutine_resume(feed->coroutine);
    }
    close_reader(feed);
    coroutine_free(feed->coroutine);
    arrivals_free(&feed->arrivals);
    free(feed->streams);
}
