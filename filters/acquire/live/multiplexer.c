#include "acquire/live/multiplexer.h"

#include "acquire/live/feed.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "cli/report.h"
#include "formats/events.h"

/* How long a live source that is ready waits for the others to open, and how often, at the least,
 * sources that wait are looked at while another has a backlog. */
static const double OPENING_SECONDS = 1;
static const double POLL_SECONDS = 0.5e-3;

typedef struct {
    Reader reader;
    size_t count;
    Feed *feeds;
    Coroutine **coroutines; /* theirs, for coroutines_poll */
    double silence;
    double polled;
    Error failure; /* the first, kept for the end */

    size_t tabulated; /* feeds whose clocks have gone out */
    Table offsets;
} Multiplexer;

static Outlet *outlet_of(const Multiplexer *multiplexer) {
    Outlet *const *outlet = multiplexer->reader.options.outlet;
    return outlet != NULL ? *outlet : NULL;
}

static bool await_feeds(Multiplexer *multiplexer, double deadline, Error *err) {
    Outlet *outlet = outlet_of(multiplexer);
    for (size_t i = 0; i < multiplexer->count; i++) {
        multiplexer->coroutines[i] = multiplexer->feeds[i].coroutine;
    }
    const bool ok = (outlet == NULL || deadline == 0 || outlet_flush(outlet, err)) &&
                    coroutines_poll(multiplexer->coroutines, multiplexer->count, deadline,
                                    outlet != NULL ? outlet_sender(outlet) : NULL, err);
    multiplexer->polled = clock_seconds();
    return ok;
}

static bool is_under_way(const Feed *feed) {
    return !feed->closed && !coroutine_finished(feed->coroutine);
}

static bool any_under_way(const Multiplexer *multiplexer) {
    for (size_t i = 0; i < multiplexer->count; i++) {
        if (is_under_way(&multiplexer->feeds[i])) {
            return true;
        }
    }
    return false;
}

/* For a feed that has just finished. It is acknowledged only after its frames have been sent on. */
static bool take_leave(Multiplexer *multiplexer, Feed *feed, Error *err) {
    const Error *error = &feed->error;
    if (error->kind != ERROR_NONE && feed->reader == NULL && interrupt_requested()) {
        WARN("%s gave nothing before Ctrl-C", feed->operand.address);
    } else if (error->kind != ERROR_NONE) {
        multiplexer->failure =
            multiplexer->failure.kind == ERROR_NONE ? *error : multiplexer->failure;
        if (!multiplexer->reader.opening.live || !any_under_way(multiplexer)) {
            *err = multiplexer->failure;
            return false;
        }
        WARN("%s; the other sources go on", error->text);
    }
    feed_close(feed);
    return outlet_flush(outlet_of(multiplexer), err);
}

static bool is_silent(const Multiplexer *multiplexer, const Feed *feed) {
    return feed->live && feed->clock > 0 && !feed->has_frame && is_under_way(feed) &&
           multiplexer->polled - feed->heard > multiplexer->silence;
}

/* Runs a feed, and gives any gap or end that is due. A frame of kind CLOSE says that none is. */
static bool tend(Multiplexer *multiplexer, Feed *feed, Frame *frame, Error *err) {
    *frame = (Frame){.kind = FRAME_CLOSE};
    feed_step(feed);
    if (is_silent(multiplexer, feed) && feed_next_break(feed, "silence", false, frame)) {
        WARN("%s has been silent for %g s, so it has a gap", frame->stream, multiplexer->silence);
    } else if (!feed->closed && !is_under_way(feed) &&
               !feed_next_break(feed, feed->error.kind != ERROR_NONE ? "source lost" : NULL, true,
                                frame)) {
        return take_leave(multiplexer, feed, err);
    }
    return true;
}

/* Clocks of live rigs have nothing in common, so a backlog is shared by the seconds given so far.
 */
static Mark turn_of(const Multiplexer *multiplexer, const Feed *feed) {
    const Frame *frame = &feed->frame;
    if (frame->kind != FRAME_SAMPLES) {
        return (Mark){0, 0};
    }
    return multiplexer->reader.opening.live
               ? (Mark){1, feed->seconds}
               : (Mark){frame->block.clock, block_time(&frame->block, frame->signal, 0)};
}

/* NULL when it is time to wait. Sources that are not live wait for each other. */
static Feed *choose(const Multiplexer *multiplexer) {
    Feed *first = NULL;
    for (Feed *feed = multiplexer->feeds; feed < multiplexer->feeds + multiplexer->count; feed++) {
        if (!feed->has_frame && is_under_way(feed) && !multiplexer->reader.opening.live) {
            return NULL;
        }
        if (feed->has_frame && (first == NULL || mark_precedes(turn_of(multiplexer, feed),
                                                               turn_of(multiplexer, first)))) {
            first = feed;
        }
    }
    return first;
}

static bool check_pair(const Feed *feed, const Feed *other, Error *err) {
    const Frame *frame = &feed->frame;
    for (size_t i = 0; i < other->stream_count; i++) {
        if (other->streams[i].name == frame->stream) {
            return FAIL_USAGE(err, "%s and %s both have '%s'; name one, as in B=%s",
                              other->operand.address, feed->operand.address, frame->stream,
                              feed->operand.address);
        }
    }
    return frame->kind != FRAME_ROWS || other->clock <= 1 || !feed->live ||
           table_has(frame->table, CLOCK_COLUMN, NULL) ||
           FAIL(err, "the clock of %s was reset, so the rows of %s need a column %s",
                other->operand.address, feed->operand.address, CLOCK_COLUMN);
}

static bool hand_out(Multiplexer *multiplexer, Feed *feed, Frame *frame, Error *err) {
    for (const Feed *other = multiplexer->feeds; other < multiplexer->feeds + multiplexer->count;
         other++) {
        if (other != feed && other->operand.rig == feed->operand.rig &&
            !check_pair(feed, other, err)) {
            return false;
        }
    }
    *frame = feed->frame;
    feed->has_frame = false;
    return clock_seconds() - multiplexer->polled < POLL_SECONDS || await_feeds(multiplexer, 0, err);
}

/* The feed that times a rig: its first with samples or, failing that, with events. */
static const Feed *timekeeper(const Multiplexer *multiplexer, const char *rig) {
    const Feed *found = NULL;
    for (const Feed *feed = multiplexer->feeds; feed < multiplexer->feeds + multiplexer->count;
         feed++) {
        if (feed->operand.rig == rig && feed->live && feed->arrivals.count > 0 &&
            (found == NULL || (found->clock == 0 && feed->clock > 0))) {
            found = feed;
        }
    }
    return found;
}

/* The next rig's table of offsets from the first rig, if there are several. */
static bool next_offsets(Multiplexer *multiplexer, Frame *frame) {
    const Feed *reference = NULL;
    size_t rig_count = 0;
    for (const Feed *feed = multiplexer->feeds + multiplexer->count; feed-- > multiplexer->feeds;) {
        if (timekeeper(multiplexer, feed->operand.rig) == feed) {
            reference = feed;
            rig_count++;
        }
    }
    while (rig_count > 1 && multiplexer->tabulated < multiplexer->count) {
        const Feed *feed = &multiplexer->feeds[multiplexer->tabulated++];
        if (timekeeper(multiplexer, feed->operand.rig) == feed) {
            table_free(&multiplexer->offsets);
            arrivals_tabulate(&feed->arrivals, &reference->arrivals, reference->operand.rig,
                              &multiplexer->offsets);
            *frame =
                (Frame){FRAME_ROWS, rig_stream_name(feed->operand.rig, intern("clock_offsets")),
                        .table = &multiplexer->offsets};
            return true;
        }
    }
    return false;
}

static bool finish(Multiplexer *multiplexer, Frame *frame, Error *err) {
    if (next_offsets(multiplexer, frame)) {
        return true;
    }
    *frame = (Frame){.kind = FRAME_CLOSE};
    if (multiplexer->failure.kind != ERROR_NONE) {
        *err = multiplexer->failure;
    }
    return multiplexer->failure.kind == ERROR_NONE;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Multiplexer *multiplexer = (Multiplexer *)reader;
    for (;;) {
        bool done = true;
        bool can_run = false;
        for (Feed *feed = multiplexer->feeds; feed < multiplexer->feeds + multiplexer->count;
             feed++) {
            const bool tended = tend(multiplexer, feed, frame, err);
            if (!tended || frame->kind != FRAME_CLOSE) {
                return tended;
            }
            done &= coroutine_finished(feed->coroutine);
            can_run |= !feed->has_frame && coroutine_can_run(feed->coroutine);
        }
        Feed *first = choose(multiplexer);
        if (first != NULL) {
            return hand_out(multiplexer, first, frame, err);
        }
        if (done) {
            return finish(multiplexer, frame, err);
        }
        if (!await_feeds(multiplexer, can_run ? 0 : INFINITY, err)) {
            return false;
        }
    }
}

static void release(Reader *reader) {
    Multiplexer *multiplexer = (Multiplexer *)reader;
    for (size_t i = 0; i < multiplexer->count; i++) {
        feed_free(&multiplexer->feeds[i]);
    }
    table_free(&multiplexer->offsets);
    free(multiplexer->feeds);
    free(multiplexer->coroutines);
}

static bool await_opening(Multiplexer *multiplexer, Error *err) {
    double deadline = INFINITY;
    for (;;) {
        bool all_open = true;
        for (Feed *feed = multiplexer->feeds; feed < multiplexer->feeds + multiplexer->count;
             feed++) {
            feed_step(feed);
            if (feed->error.kind != ERROR_NONE && (!interrupt_requested() || isinf(deadline))) {
                *err = feed->error;
                return false;
            }
            all_open &= feed->reader != NULL;
            deadline = feed->live ? fmin(deadline, clock_seconds() + OPENING_SECONDS) : deadline;
        }
        if (all_open || clock_seconds() >= deadline) {
            return true;
        }
        if (!await_feeds(multiplexer, deadline, err)) {
            return false;
        }
    }
}

/* As offline, it is that of the first rig's recording. A source that is late may be that. */
static const char *main_stream(const Multiplexer *multiplexer) {
    const char *rig = multiplexer->feeds->operand.rig;
    const char *main = intern("trials");
    for (const Feed *feed = multiplexer->feeds; feed < multiplexer->feeds + multiplexer->count;
         feed++) {
        if (feed->operand.rig == rig && feed->reader == NULL) {
            main = intern("signal");
        } else if (feed->operand.rig == rig && strcmp(feed->reader->opening.main, "trials") != 0) {
            return rig_stream_name(rig, feed->reader->opening.main);
        }
    }
    return rig_stream_name(rig, main);
}

static bool join_openings(Multiplexer *multiplexer, Error *err) {
    Opening *opening = &multiplexer->reader.opening;
    bool may_have_signal = false;
    for (const Feed *feed = multiplexer->feeds; feed < multiplexer->feeds + multiplexer->count;
         feed++) {
        if (feed->reader != NULL) {
            opening_inherit(opening, &feed->reader->opening);
        }
        opening->live |= feed->live;
        may_have_signal |= feed->reader == NULL || !feed->reader->is_table;
    }
    opening->main = main_stream(multiplexer);
    return may_have_signal || multiplexer->reader.options.channels.count == 0 ||
           FAIL_USAGE(err, "--channels needs a signal; --rate makes a table one");
}

Reader *multiplexer_open(const Operand *operands, size_t count, const ReadOptions *options,
                         double silence, Error *err) {
    Reader *reader = reader_new(sizeof(Multiplexer), operands[0].address, options);
    reader->next = next;
    reader->release = release;
    Multiplexer *multiplexer = (Multiplexer *)reader;
    multiplexer->silence = silence;
    multiplexer->count = count;
    multiplexer->feeds = NEW(Feed, count);
    multiplexer->coroutines = NEW(Coroutine *, count);
    for (size_t i = 0; i < count; i++) {
        ReadOptions own = *options;
        own.first = true;
        for (size_t j = 0; j < i; j++) {
            own.first &= operands[j].rig != operands[i].rig;
        }
        feed_init(&multiplexer->feeds[i], operands[i], &own);
    }
    if (!await_opening(multiplexer, err) || !join_openings(multiplexer, err)) {
        reader_close(reader);
        return NULL;
    }
    return reader;
}
