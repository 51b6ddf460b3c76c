#include "acquire/live/junction.h"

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
    Strand **strands; /* theirs, for strands_poll */
    double silence;
    double polled;
    Error failure; /* the first, kept for the end */

    size_t tabulated; /* feeds whose clocks have gone out */
    Table offsets;
} Junction;

static Outlet *outlet_of(const Junction *junction) {
    Outlet *const *outlet = junction->reader.options.outlet;
    return outlet != NULL ? *outlet : NULL;
}

static bool await_feeds(Junction *junction, double deadline, Error *err) {
    Outlet *outlet = outlet_of(junction);
    for (size_t i = 0; i < junction->count; i++) {
        junction->strands[i] = junction->feeds[i].strand;
    }
    const bool ok = (outlet == NULL || deadline == 0 || outlet_flush(outlet, err)) &&
                    strands_poll(junction->strands, junction->count, deadline,
                                 outlet != NULL ? outlet_sender(outlet) : NULL, err);
    junction->polled = clock_seconds();
    return ok;
}

static bool is_under_way(const Feed *feed) {
    return !feed->closed && !strand_finished(feed->strand);
}

static bool any_under_way(const Junction *junction) {
    for (size_t i = 0; i < junction->count; i++) {
        if (is_under_way(&junction->feeds[i])) {
            return true;
        }
    }
    return false;
}

/* For a feed that has just finished. It is acknowledged only after its frames have been sent on. */
static bool take_leave(Junction *junction, Feed *feed, Error *err) {
    const Error *error = &feed->error;
    if (error->kind != ERROR_NONE && feed->reader == NULL && interrupt_requested()) {
        WARN("%s gave nothing before Ctrl-C", feed->operand.address);
    } else if (error->kind != ERROR_NONE) {
        junction->failure = junction->failure.kind == ERROR_NONE ? *error : junction->failure;
        if (!junction->reader.opening.live || !any_under_way(junction)) {
            *err = junction->failure;
            return false;
        }
        WARN("%s; the other sources go on", error->text);
    }
    feed_close(feed);
    return outlet_flush(outlet_of(junction), err);
}

static bool is_silent(const Junction *junction, const Feed *feed) {
    return feed->live && feed->clock > 0 && !feed->has_frame && is_under_way(feed) &&
           junction->polled - feed->heard > junction->silence;
}

/* Runs a feed, and gives any gap or end that is due. A frame of kind CLOSE says that none is. */
static bool tend(Junction *junction, Feed *feed, Frame *frame, Error *err) {
    *frame = (Frame){.kind = FRAME_CLOSE};
    feed_step(feed);
    if (is_silent(junction, feed) && feed_next_break(feed, "silence", false, frame)) {
        WARN("%s has been silent for %g s, so it has a gap", frame->stream, junction->silence);
    } else if (!feed->closed && !is_under_way(feed) &&
               !feed_next_break(feed, feed->error.kind != ERROR_NONE ? "source lost" : NULL, true,
                                frame)) {
        return take_leave(junction, feed, err);
    }
    return true;
}

/* Clocks of live rigs have nothing in common, so a backlog is shared by the seconds given so far.
 */
static Mark turn_of(const Junction *junction, const Feed *feed) {
    const Frame *frame = &feed->frame;
    if (frame->kind != FRAME_SAMPLES) {
        return (Mark){0, 0};
    }
    return junction->reader.opening.live
               ? (Mark){1, feed->seconds}
               : (Mark){frame->block.clock, block_time(&frame->block, frame->signal, 0)};
}

/* NULL when it is time to wait. Sources that are not live wait for each other. */
static Feed *choose(const Junction *junction) {
    Feed *first = NULL;
    for (Feed *feed = junction->feeds; feed < junction->feeds + junction->count; feed++) {
        if (!feed->has_frame && is_under_way(feed) && !junction->reader.opening.live) {
            return NULL;
        }
        if (feed->has_frame &&
            (first == NULL || mark_precedes(turn_of(junction, feed), turn_of(junction, first)))) {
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

static bool hand_out(Junction *junction, Feed *feed, Frame *frame, Error *err) {
    for (const Feed *other = junction->feeds; other < junction->feeds + junction->count; other++) {
        if (other != feed && other->operand.rig == feed->operand.rig &&
            !check_pair(feed, other, err)) {
            return false;
        }
    }
    *frame = feed->frame;
    feed->has_frame = false;
    return clock_seconds() - junction->polled < POLL_SECONDS || await_feeds(junction, 0, err);
}

/* The feed that times a rig: its first with samples or, failing that, with events. */
static const Feed *timekeeper(const Junction *junction, const char *rig) {
    const Feed *found = NULL;
    for (const Feed *feed = junction->feeds; feed < junction->feeds + junction->count; feed++) {
        if (feed->operand.rig == rig && feed->live && feed->arrivals.count > 0 &&
            (found == NULL || (found->clock == 0 && feed->clock > 0))) {
            found = feed;
        }
    }
    return found;
}

/* The next rig's table of offsets from the first rig, if there are several. */
static bool next_offsets(Junction *junction, Frame *frame) {
    const Feed *reference = NULL;
    size_t rig_count = 0;
    for (const Feed *feed = junction->feeds + junction->count; feed-- > junction->feeds;) {
        if (timekeeper(junction, feed->operand.rig) == feed) {
            reference = feed;
            rig_count++;
        }
    }
    while (rig_count > 1 && junction->tabulated < junction->count) {
        const Feed *feed = &junction->feeds[junction->tabulated++];
        if (timekeeper(junction, feed->operand.rig) == feed) {
            table_free(&junction->offsets);
            arrivals_tabulate(&feed->arrivals, &reference->arrivals, reference->operand.rig,
                              &junction->offsets);
            *frame =
                (Frame){FRAME_ROWS, rig_stream_name(feed->operand.rig, intern("clock_offsets")),
                        .table = &junction->offsets};
            return true;
        }
    }
    return false;
}

static bool finish(Junction *junction, Frame *frame, Error *err) {
    if (next_offsets(junction, frame)) {
        return true;
    }
    *frame = (Frame){.kind = FRAME_CLOSE};
    if (junction->failure.kind != ERROR_NONE) {
        *err = junction->failure;
    }
    return junction->failure.kind == ERROR_NONE;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Junction *junction = (Junction *)reader;
    for (;;) {
        bool done = true;
        bool can_run = false;
        for (Feed *feed = junction->feeds; feed < junction->feeds + junction->count; feed++) {
            const bool tended = tend(junction, feed, frame, err);
            if (!tended || frame->kind != FRAME_CLOSE) {
                return tended;
            }
            done &= strand_finished(feed->strand);
            can_run |= !feed->has_frame && strand_can_run(feed->strand);
        }
        Feed *first = choose(junction);
        if (first != NULL) {
            return hand_out(junction, first, frame, err);
        }
        if (done) {
            return finish(junction, frame, err);
        }
        if (!await_feeds(junction, can_run ? 0 : INFINITY, err)) {
            return false;
        }
    }
}

static void release(Reader *reader) {
    Junction *junction = (Junction *)reader;
    for (size_t i = 0; i < junction->count; i++) {
        feed_free(&junction->feeds[i]);
    }
    table_free(&junction->offsets);
    free(junction->feeds);
    free(junction->strands);
}

static bool await_opening(Junction *junction, Error *err) {
    double deadline = INFINITY;
    for (;;) {
        bool all_open = true;
        for (Feed *feed = junction->feeds; feed < junction->feeds + junction->count; feed++) {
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
        if (!await_feeds(junction, deadline, err)) {
            return false;
        }
    }
}

/* As offline, it is that of the first rig's recording. A source that is late may be that. */
static const char *main_stream(const Junction *junction) {
    const char *rig = junction->feeds->operand.rig;
    const char *main = intern("trials");
    for (const Feed *feed = junction->feeds; feed < junction->feeds + junction->count; feed++) {
        if (feed->operand.rig == rig && feed->reader == NULL) {
            main = intern("signal");
        } else if (feed->operand.rig == rig && strcmp(feed->reader->opening.main, "trials") != 0) {
            return rig_stream_name(rig, feed->reader->opening.main);
        }
    }
    return rig_stream_name(rig, main);
}

static bool join_openings(Junction *junction, Error *err) {
    Opening *opening = &junction->reader.opening;
    bool may_have_signal = false;
    for (const Feed *feed = junction->feeds; feed < junction->feeds + junction->count; feed++) {
        if (feed->reader != NULL) {
            opening_inherit(opening, &feed->reader->opening);
        }
        opening->live |= feed->live;
        may_have_signal |= feed->reader == NULL || !feed->reader->is_table;
    }
    opening->main = main_stream(junction);
    return may_have_signal || junction->reader.options.channels.count == 0 ||
           FAIL_USAGE(err, "--channels needs a signal; --rate makes a table one");
}

Reader *junction_open(const Operand *operands, size_t count, const ReadOptions *options,
                      double silence, Error *err) {
    Reader *reader = reader_new(sizeof(Junction), operands[0].address, options);
    reader->next = next;
    reader->release = release;
    Junction *junction = (Junction *)reader;
    junction->silence = silence;
    junction->count = count;
    junction->feeds = NEW(Feed, count);
    junction->strands = NEW(Strand *, count);
    for (size_t i = 0; i < count; i++) {
        ReadOptions own = *options;
        own.first = true;
        for (size_t j = 0; j < i; j++) {
            own.first &= operands[j].rig != operands[i].rig;
        }
        feed_init(&junction->feeds[i], operands[i], &own);
    }
    if (!await_opening(junction, err) || !join_openings(junction, err)) {
        reader_close(reader);
        return NULL;
    }
    return reader;
}
