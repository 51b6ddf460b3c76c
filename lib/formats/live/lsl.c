/* Lab Streaming Layer: lsl://STREAM[,MARKERS...]. The first may be a signal, and gives the clock.
 */
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "formats/live/address.h"
#include "formats/live/drift.h"
#include "formats/live/live_recording.h"
#include "formats/live/lsl_stream.h"
#include "formats/markers.h"
#include "formats/wait.h"

/* liblsl receives on threads of its own, and has no descriptor to wait on. */
enum { POLL_MS = 1 };

typedef struct {
    LiveRecording live;
    LslResolver *resolver;
    size_t count;
    LslStream *streams;
    Events *markers; /* for each, with their own stamps for times */
    bool *hinted;    /* for each */
    double opened;

    int64_t clock;
    Drift drift;
    TriggerChannels triggers;
    unsigned char *rows; /* a block, and one more */
    double *stamps;      /* of those */
    size_t held;         /* rows that have been pulled... */
    size_t offered;      /* ...of which the first so many are on offer */
    bool at_jump;        /* the next may start a stretch */
} Lsl;

static bool connect_streams(Lsl *self, Error *err) {
    for (size_t i = 0; i < self->count; i++) {
        LslStream *stream = &self->streams[i];
        if (!lsl_stream_connect(stream, err)) {
            return false;
        }
        if (stream->info == NULL) {
            live_hint(stream->wanted, self->opened, &self->hinted[i]);
        } else if (i > 0 && lsl_stream_is_signal(stream)) {
            return FAIL_USAGE(err, "'%s' is a signal; put it first, or in a source of its own",
                              stream->wanted);
        }
    }
    return true;
}

static void pull_markers(LslStream *stream, Events *markers) {
    const size_t width = (size_t)lsl.lsl_get_channel_count(stream->info);
    const bool is_text = lsl.lsl_get_channel_format(stream->info) == LSL_STRING;
    const double rate = is_text ? 0 : lsl.lsl_get_nominal_srate(stream->info);
    OWNED Cell *cells = NEW(Cell, width);
    stream->states = stream->states != NULL ? stream->states : NEW(MarkerState, width);
    for (double stamp; (stamp = lsl_stream_pull_cells(stream, cells)) != 0;) {
        for (size_t i = 0; i < width; i++) {
            if (marker_is_event(&stream->states[i], rate, stamp, cells[i])) {
                const char *source =
                    width > 1 ? intern_format("%s.%zu", stream->wanted, i + 1) : stream->wanted;
                events_add(markers, (Event){.time = stamp, .label = cells[i], .source = source});
            }
        }
    }
}

/* A marker waits for the offset between the two computers, and for the samples around it. */
static void place_markers(Lsl *self, LslStream *stream, Events *markers) {
    Recording *recording = &self->live.recording;
    LslStream *first = self->streams;
    const bool related = stream == first || (stream->corrected && first->corrected);
    while (markers->count > 0 && (related || recording->ended)) {
        const double stamp = markers->heap[0].time + (stream->correction - first->correction);
        if (recording->track_count > 0 && stamp > self->drift.latest && !recording->ended) {
            return;
        }
        Event event = events_remove_first(markers);
        event.clock = related ? (int64_t)fmax((double)self->clock, 1) : 0;
        event.time = related ? drift_place(&self->drift, stamp) : event.time;
        events_add(&recording->events, event);
    }
}

static void take_markers(Lsl *self) {
    for (size_t i = 0; i < self->count; i++) {
        LslStream *stream = &self->streams[i];
        if (self->count > 1) {
            lsl_stream_correct(stream);
        }
        if (stream->info == NULL || lsl_stream_is_signal(stream)) {
            continue;
        }
        pull_markers(stream, &self->markers[i]);
        place_markers(self, stream, &self->markers[i]);
        if (stream->lost) {
            self->live.event_gap = "source lost";
            stream->lost = false;
        }
    }
}

/* Drops the rows that have gone out, and pulls more. Returns whether all that have come are held.
 */
static bool pull_rows(Lsl *self, const Track *track) {
    const size_t row_size = signal_row_size(&track->stored);
    self->held -= self->offered;
    memmove(self->rows, self->rows + self->offered * row_size, self->held * row_size);
    memmove(self->stamps, self->stamps + self->offered, self->held * sizeof *self->stamps);
    for (; self->held <= track->block_rows; self->held++) {
        const double stamp = lsl_stream_pull_row(self->streams, self->rows + self->held * row_size);
        if (stamp == 0 || !isfinite(stamp)) {
            return true;
        }
        self->stamps[self->held] = stamp;
    }
    return false;
}

/* Offers rows up to a block, or up to one that starts a stretch. A stamp that jumps waits for the
 * next, which shows whether it is a stray, unless it is the `last`. */
static void offer_rows(Lsl *self, Track *track, bool last) {
    self->at_jump = false;
    size_t row = 0;
    for (; row < size_min(self->held, track->block_rows); row++) {
        const size_t ahead = size_min(self->held - row, 2);
        const StampStep step = drift_step(&self->drift, &self->stamps[row], ahead);
        if (step != STEP_EVEN && (row > 0 || (ahead == 1 && self->drift.count > 0 && !last))) {
            self->at_jump = true;
            break;
        }
        drift_add(&self->drift, &self->stamps[row], ahead);
        if (step != STEP_EVEN) {
            self->clock += step == STEP_RESET;
            track_begin_stretch(track, self->clock, self->drift.origin,
                                step == STEP_RESET ? "clock reset" : "lost samples");
        }
        const Event when = {.clock = self->clock,
                            .time = block_time(&track->run, &track->stored, row)};
        triggers_take_row(&self->triggers, track,
                          self->rows + row * signal_row_size(&track->stored), when,
                          &self->live.recording.events);
    }
    self->offered = row;
    track_offer_stored(track, self->rows, row);
}

static bool rest(const Lsl *self, Error *err) {
    bool ready;
    return live_wait(self->live.recording.reader.options.outlet, -1, POLL_MS, &ready, err);
}

static bool advance(Recording *recording, Error *err) {
    Lsl *self = (Lsl *)recording;
    if (!connect_streams(self, err)) {
        return false;
    }
    const bool stopping = interrupt_requested();
    const bool drained = recording->track_count == 0 || pull_rows(self, recording->tracks);
    if (recording->track_count > 0) {
        offer_rows(self, recording->tracks, stopping && drained);
    }
    recording->ended = stopping && drained && self->offered == self->held;
    if (!self->at_jump) {
        take_markers(self);
    }
    const bool has_news = self->offered > 0 || recording->ended ||
                          (recording->track_count == 0 && recording->events.count > 0);
    return has_news || rest(self, err);
}

/* Without samples to wait for, events go out as they come. */
static bool next_of_markers(Reader *reader, Frame *frame, Error *err) {
    Recording *recording = (Recording *)reader;
    LiveRecording *live = (LiveRecording *)reader;
    Stream *stream = recording->event_stream;
    while (!events_take(&recording->events, (Mark){INT64_MAX, INFINITY}, &stream->table)) {
        if (live->event_gap != NULL || recording->ended) {
            *frame =
                live->event_gap != NULL ? live_recording_gap(live) : (Frame){.kind = FRAME_CLOSE};
            return true;
        }
        if (!advance(recording, err)) {
            return false;
        }
    }
    *frame = stream_frame(stream, FRAME_ROWS);
    return true;
}

static void release(Recording *recording) {
    Lsl *self = (Lsl *)recording;
    for (size_t i = 0; i < self->count; i++) {
        lsl_stream_free(&self->streams[i]);
        events_free(&self->markers[i]);
    }
    if (self->resolver != NULL) {
        lsl.lsl_destroy_continuous_resolver(self->resolver);
    }
    free(self->streams);
    free(self->markers);
    free(self->hinted);
    free(self->rows);
    free(self->stamps);
    triggers_free(&self->triggers);
}

static bool find_first(Lsl *self, const Names *names, Error *err) {
    self->resolver = lsl.lsl_create_continuous_resolver(LSL_FORGET_SECONDS);
    if (self->resolver == NULL) {
        return FAIL(err, "liblsl cannot look for streams");
    }
    self->count = names->count;
    self->streams = NEW(LslStream, self->count);
    self->markers = NEW(Events, self->count);
    self->hinted = NEW(bool, self->count);
    self->opened = clock_seconds();
    for (size_t i = 0; i < self->count; i++) {
        self->streams[i] = (LslStream){.wanted = names->items[i], .resolver = self->resolver};
    }
    while (self->streams->info == NULL) {
        if (interrupt_requested()) {
            return FAIL(err, "interrupted before an LSL stream answered to '%s'", names->items[0]);
        }
        if (!connect_streams(self, err) || !rest(self, err)) {
            return false;
        }
    }
    return true;
}

static bool start(Lsl *self, Error *err) {
    Recording *recording = &self->live.recording;
    const LslStream *first = self->streams;
    recording->has_events = self->count > 1 || !lsl_stream_is_signal(first);
    if (!lsl_stream_is_signal(first)) {
        const bool started = live_recording_start(&self->live, true, err);
        recording->reader.next = next_of_markers;
        return started;
    }
    const double rate = lsl.lsl_get_nominal_srate(first->info);
    Track *track = recording_add_track(recording, rate, lsl_stream_sample_type(first));
    track->name = first->wanted;
    lsl_stream_add_channels(first, track);
    triggers_find(&self->triggers, track);
    recording->has_events |= self->triggers.count > 0;
    if (!live_recording_start(&self->live, true, err)) {
        return false;
    }
    self->drift.rate = rate;
    self->stamps = NEW(double, track->block_rows + 1);
    self->rows = memory_new(track->block_rows + 1, signal_row_size(&track->stored));
    return true;
}

static bool open_lsl(Reader *reader, const char *address, Error *err) {
    Recording *recording = recording_init(reader);
    recording->advance = advance;
    recording->release = release;
    OWNED_BY(names_free) Names names = {0};
    names_split(&names, address_after(address, LSL_SCHEME), ',');
    if (names.count == 0 || names_find(&names, intern(""), NULL)) {
        return FAIL_USAGE(err, "name the streams, as in " LSL_SCHEME "EEG,Markers");
    }
    return liblsl_load(err) && find_first((Lsl *)reader, &names, err) && start((Lsl *)reader, err);
}

static bool claims(const char *address) {
    return address_after(address, LSL_SCHEME) != NULL;
}

const Format lsl_format = {
    .name = "lsl://",
    .claims = claims,
    .size = sizeof(Lsl),
    .open = open_lsl,
};
