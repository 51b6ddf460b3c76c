#include "formats/recording.h"

#include "base/limits.h"
#include "base/memory.h"
#include "formats/fields.h"
#include "formats/store.h"

static const double MARK_SECONDS = 1;

static Track *earliest_track(const Recording *recording) {
    Track *earliest = NULL;
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        if (track->run.count > 0 &&
            (earliest == NULL ||
             mark_precedes((Mark){track->run.clock, track_time(track)},
                           (Mark){earliest->run.clock, track_time(earliest)}))) {
            earliest = track;
        }
    }
    return earliest;
}

/* Whether there is a frame of events to go out before the samples that end at `limit`. */
static bool next_of_events(Recording *recording, Mark limit, Frame *frame) {
    Stream *stream = recording->event_stream;
    if (stream == NULL) {
        return false;
    }
    if (events_take(&recording->events, limit, &stream->table)) {
        *frame = stream_frame(stream, FRAME_ROWS);
        return true;
    }
    if (isinf(limit.time) || mark_precedes(limit, recording->next_mark)) {
        return false;
    }
    *frame = stream_frame(stream, FRAME_MARK);
    frame->mark = limit;
    recording->next_mark = (Mark){limit.clock, limit.time + MARK_SECONDS};
    return mark_precedes(limit, recording->next_mark);
}

/* Leaves each track with only wanted rows on offer, fetching more from any store. */
static bool top_up(Recording *recording, Error *err) {
    const Reader *reader = &recording->reader;
    bool all_past = true;
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        if (track->stream == NULL) {
            continue;
        }
        track_clip(track);
        if (track->store != NULL && track->run.count == 0 &&
            !track_refill(track, reader->options.selection.outline, err)) {
            return false;
        }
        all_past &= track_rows_before(track, track->time.to) == 0 &&
                    track->run.clock >= catalogue_last_clock(&reader->catalogue);
    }
    recording->ended |= all_past && recording->main != NULL;
    return true;
}

static bool check_some_selected(const Recording *recording, Error *err) {
    bool some = recording->main == NULL || !recording->reader.options.selection.timed;
    for (size_t i = 0; i < recording->track_count; i++) {
        some |= recording->tracks[i].begun;
    }
    return some || selection_is_empty(recording->reader.name, err);
}

static void note_progress(Recording *recording, const Track *track) {
    Reader *reader = &recording->reader;
    if (track->store != NULL && track == recording->main) {
        reader->progress =
            (double)(track->store->next_row - track->run.count) / (double)track->store->row_count;
    } else if (track->store == NULL && track->run.samples == NULL) {
        reader->progress = (double)track->extent.offset / (double)reader->input->size;
    }
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Recording *recording = (Recording *)reader;
    if (recording->trials.row_count > 0) {
        table_append(&recording->trial_stream->table, &recording->trials, 0,
                     recording->trials.row_count);
        table_free(&recording->trials);
        *frame = stream_frame(recording->trial_stream, FRAME_ROWS);
        return true;
    }
    Track *track = NULL;
    bool ready = top_up(recording, err);
    while (ready && (track = earliest_track(recording)) == NULL && !recording->ended) {
        ready = recording->advance(recording, err) && top_up(recording, err);
    }
    const Mark limit = track != NULL ? (Mark){track->run.clock, track_block_end(track)}
                                     : (Mark){INT64_MAX, INFINITY};
    if (!ready ||
        (recording->find_events != NULL && !recording->find_events(recording, limit.time, err))) {
        return false;
    }
    if (next_of_events(recording, limit, frame)) {
        return true;
    }
    if (track == NULL) {
        *frame = (Frame){.kind = FRAME_CLOSE};
        return check_some_selected(recording, err);
    }
    note_progress(recording, track);
    return track_next(track, frame, err);
}

static void release(Reader *reader) {
    Recording *recording = (Recording *)reader;
    if (recording->release != NULL) {
        recording->release(recording);
    }
    for (size_t i = 0; i < recording->track_count; i++) {
        store_free(recording->tracks[i].store);
        track_free(&recording->tracks[i]);
    }
    free(recording->tracks);
    events_free(&recording->events);
    table_free(&recording->trials);
}

Recording *recording_init(Reader *reader) {
    reader->next = next;
    reader->release = release;
    Recording *recording = (Recording *)reader;
    recording->events.timed = reader->options.selection.timed;
    recording->events.time = reader->options.selection.time;
    return recording;
}

Track *recording_add_track(Recording *recording, double rate, SampleType type) {
    RESIZE(recording->tracks, recording->track_count + 1);
    Track *track = &recording->tracks[recording->track_count++];
    *track = (Track){.stored = {.rate = rate, .type = type}};
    return track;
}

/* Signals that have names of their own may share those of their channels. */
static void make_channel_names_unique(Recording *recording) {
    OWNED_BY(dictionary_free) Dictionary shared = {0};
    for (size_t t = 0; t < recording->track_count; t++) {
        OWNED_BY(dictionary_free) Dictionary own = {0};
        Dictionary *taken = recording->tracks[t].name != NULL ? &own : &shared;
        const Signal *stored = &recording->tracks[t].stored;
        for (size_t i = 0; i < stored->channel_count; i++) {
            stored->channels[i].name = name_unique(taken, stored->channels[i].name);
        }
    }
}

/* The one with the most chosen channels, and of those the fastest. NULL when there is none. */
static Track *main_track(const Recording *recording) {
    Track *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        const size_t count = track_count_wanted(track, &recording->reader.options.channels);
        if (count > most ||
            (best != NULL && count == most && track->stored.rate > best->stored.rate)) {
            best = track;
            most = count;
        }
    }
    return best;
}

/* Each signal has two names: its own, and `signal` for the one that would be main. */
static bool choose_streams(Recording *recording, Error *err) {
    const Reader *reader = &recording->reader;
    const size_t count = recording->track_count;
    const Track *usual = main_track(recording);
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    OWNED_BY(names_free) Names names = {0};
    for (size_t i = 0; i < count; i++) {
        Track *track = &recording->tracks[i];
        track->name = track->name != NULL ? name_unique(&taken, track->name) : NULL;
        names_add(&names, track_own_name(track));
    }
    if (usual != NULL) {
        names_add(&names, intern("signal"));
    }
    OWNED bool *wanted = NEW(bool, count + 1);
    if (!selection_choose(&reader->options.selection, &names, wanted, err)) {
        return FAIL_WITHIN(err, "%s", reader->name);
    }
    for (size_t i = 0; i < count; i++) {
        recording->tracks[i].left_out =
            !wanted[i] && !(wanted[count] && &recording->tracks[i] == usual);
    }
    return true;
}

bool recording_choose(Recording *recording, Error *err) {
    const Reader *reader = &recording->reader;
    if (recording->track_count > MAX_STREAMS / 2) {
        return FAIL(err, "%s has more than %d signals", reader->name, MAX_STREAMS / 2);
    }
    make_channel_names_unique(recording);
    if (!choose_streams(recording, err) ||
        !tracks_have_wanted(recording->tracks, recording->track_count, reader, err)) {
        return false;
    }
    recording->main = main_track(recording);
    return true;
}

void recording_cover(Recording *recording, const Track *track) {
    for (size_t i = 0; i < track->store->stretch_count; i++) {
        const Stretch *stretch = &track->store->stretches[i];
        catalogue_cover(&recording->reader.catalogue, stretch->clock,
                        stretch_time(stretch, track->stored.rate));
    }
}

void recording_find_event_clocks(Recording *recording) {
    const Catalogue *catalogue = &recording->reader.catalogue;
    if (recording->main != NULL) {
        recording_cover(recording, recording->main);
    }
    if (catalogue_last_clock(catalogue) == 1) {
        return;
    }
    OWNED_BY(events_free) Events unplaced = recording->events;
    recording->events = (Events){0};
    while (unplaced.count > 0) {
        Event event = events_remove_first(&unplaced);
        event.clock = catalogue_clock_of(catalogue, (Interval){event.time, event.time});
        events_add(&recording->events, event);
    }
    if (recording->events.some_ambiguous) {
        input_warn(recording->reader.input, "its time goes back, so some events have no %s",
                   CLOCK_COLUMN);
    }
}

static void declare_tracks(Recording *recording) {
    static const char *const reserved[] = {"signal", "events", "trials"};
    Reader *reader = &recording->reader;
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        name_unique(&taken, reserved[i]);
    }
    track_declare(recording->main, reader, "signal");
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        if (track != recording->main && track_count_wanted(track, &reader->options.channels) > 0) {
            track_declare(track, reader, name_unique(&taken, track_own_name(track)));
        }
        if (track->stream != NULL && track->store != NULL) {
            recording_cover(recording, track);
        }
    }
}

/* A header's numbers can each be finite, and still overflow when they are divided or scaled. */
static bool check_scales(const Reader *reader, Error *err) {
    const Interval rates = {1e-6, 1e9}; /* Hz; within these, every sample's time is finite */
    for (size_t i = 0; i < reader->catalogue.count; i++) {
        const Signal *signal = &reader->catalogue.streams[i]->signal;
        for (size_t c = 0; c < signal->channel_count; c++) {
            const Channel *channel = &signal->channels[c];
            if (!(signal->rate >= rates.from && signal->rate <= rates.to) ||
                !isfinite(channel->gain + channel->offset)) {
                return FAIL(err, "%s: channel %s has an impossible rate (%g Hz) or gain (%g)",
                            reader->name, channel->name, signal->rate, channel->gain);
            }
        }
    }
    return true;
}

bool recording_start(Recording *recording, Error *err) {
    Reader *reader = &recording->reader;
    if (recording->main == NULL && !recording_choose(recording, err)) {
        return false;
    }
    if (recording->main != NULL) {
        declare_tracks(recording);
    }
    if (recording->trials.column_count > 0) {
        recording->trial_stream = catalogue_add_table(&reader->catalogue, "trials");
        table_add_columns_of(&recording->trial_stream->table, &recording->trials);
    }
    if (recording->has_events) {
        recording->event_stream = catalogue_add_table(&reader->catalogue, "events");
        recording->event_stream->is_partial = recording->events_in_samples;
        events_start_table(&recording->event_stream->table,
                           catalogue_last_clock(&reader->catalogue) > 1 ||
                               recording->events.some_ambiguous);
    }
    if (reader->catalogue.count == 0) {
        return FAIL(err, "%s has no channels", reader->name);
    }
    reader->opening.main = reader->catalogue.streams[0]->name;
    recording->ended = recording->advance == NULL;
    return check_scales(reader, err);
}
