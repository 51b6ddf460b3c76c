#include "formats/recording.h"

#include "base/memory.h"
#include "formats/fields.h"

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

static bool next(Reader *reader, Frame *frame, Error *err) {
    Recording *recording = (Recording *)reader;
    Track *track;
    while ((track = earliest_track(recording)) == NULL && !recording->ended) {
        if (!recording->advance(recording, err)) {
            return false;
        }
    }
    const Mark limit = track != NULL ? (Mark){track->run.clock, track_block_end(track)}
                                     : (Mark){INT64_MAX, INFINITY};
    if (next_of_events(recording, limit, frame)) {
        return true;
    }
    if (track == NULL) {
        *frame = (Frame){.kind = FRAME_CLOSE};
        return true;
    }
    if (track->run.samples == NULL) {
        reader->progress = (double)track->extent.offset / (double)reader->input->size;
    }
    return track_next(track, frame, err);
}

static void release(Reader *reader) {
    Recording *recording = (Recording *)reader;
    if (recording->release != NULL) {
        recording->release(recording);
    }
    for (size_t i = 0; i < recording->track_count; i++) {
        track_free(&recording->tracks[i]);
    }
    free(recording->tracks);
    events_free(&recording->events);
}

Recording *recording_init(Reader *reader) {
    reader->next = next;
    reader->release = release;
    return (Recording *)reader;
}

Track *recording_add_track(Recording *recording, double rate, SampleType type) {
    RESIZE(recording->tracks, recording->track_count + 1);
    Track *track = &recording->tracks[recording->track_count++];
    *track = (Track){.stored = {.rate = rate, .type = type}};
    return track;
}

static void make_channel_names_unique(Recording *recording) {
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    for (size_t t = 0; t < recording->track_count; t++) {
        const Signal *stored = &recording->tracks[t].stored;
        for (size_t i = 0; i < stored->channel_count; i++) {
            stored->channels[i].name = name_unique(&taken, stored->channels[i].name);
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

static void declare_tracks(Recording *recording, Track *main) {
    Reader *reader = &recording->reader;
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    track_declare(main, reader, "signal");
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        if (track != main && track_count_wanted(track, &reader->options.channels) > 0) {
            const char *name = intern_format("signal_%gHz", track->stored.rate);
            track_declare(track, reader, name_unique(&taken, name));
        }
    }
}

bool recording_start(Recording *recording, Error *err) {
    Reader *reader = &recording->reader;
    make_channel_names_unique(recording);
    if (!tracks_have_wanted(recording->tracks, recording->track_count, reader, err)) {
        return false;
    }
    Track *main = main_track(recording);
    if (main != NULL) {
        declare_tracks(recording, main);
    }
    if (recording->has_events) {
        recording->event_stream = catalogue_add_table(&reader->catalogue, "events");
        events_start_table(&recording->event_stream->table,
                           catalogue_last_clock(&reader->catalogue) > 1 ||
                               recording->events.some_ambiguous);
    }
    reader->opening.main = intern(main != NULL ? "signal" : "events");
    recording->ended = recording->advance == NULL;
    return reader->catalogue.count > 0 || FAIL(err, "%s has no channels", reader->name);
}
