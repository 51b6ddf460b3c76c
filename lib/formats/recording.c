#include "formats/recording.h"

#include "base/memory.h"
#include "formats/fields.h"
#include "formats/store.h"
#include "table/axes.h"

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

/* Each table goes out whole and is ended, so that no filter waits for more of it. */
static bool next_of_tables(Recording *recording, Frame *frame) {
    if (recording->tables_sent < recording->table_count) {
        NamedTable *own = &recording->tables[recording->tables_sent];
        Stream *stream = catalogue_find(&recording->reader.catalogue, own->name);
        Table *batch = &stream->table;
        table_drop_rows(batch, batch->row_count);
        const size_t count = size_min(own->table.row_count - batch->rows_before,
                                      size_max(BLOCK_BYTES / table_block_bytes(batch), 1));
        table_append(batch, &own->table, batch->rows_before, count);
        *frame = stream_frame(stream, count > 0 ? FRAME_ROWS : FRAME_END);
        if (count == 0) {
            table_free(&own->table);
            recording->tables_sent++;
        }
        return true;
    }
    Stream *stream = recording->spike_stream;
    if (stream == NULL) {
        return false;
    }
    *frame = stream_frame(stream, FRAME_ROWS);
    if (!spikes_take(&recording->spikes, &stream->table)) {
        frame->kind = FRAME_END;
        recording->spike_stream = NULL;
        spikes_free(&recording->spikes);
    }
    return true;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Recording *recording = (Recording *)reader;
    if (next_of_tables(recording, frame)) {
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
        (recording->find_events != NULL && !recording->find_events(recording, limit, err))) {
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
    invalid_times_mark(&recording->invalid, track);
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
    spikes_free(&recording->spikes);
    invalid_times_free(&recording->invalid);
    for (size_t i = 0; i < recording->table_count; i++) {
        table_free(&recording->tables[i].table);
    }
    free(recording->tables);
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

const Recording *recording_of(const Reader *reader) {
    return reader->release == release ? (const Recording *)reader : NULL;
}

void recording_add_table(Recording *recording, const char *name, Table *table) {
    RESIZE(recording->tables, recording->table_count + 1);
    recording->tables[recording->table_count++] = (NamedTable){intern(name), *table};
    *table = (Table){0};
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
    spikes_find_clocks(&recording->spikes, catalogue);
    OWNED_BY(events_free) Events unplaced = recording->events;
    recording->events = (Events){0};
    while (unplaced.count > 0) {
        Event event = events_remove_first(&unplaced);
        event.clock = catalogue_clock_of(catalogue, (Interval){event.time, event.time});
        events_add(&recording->events, event);
    }
    if (recording->events.some_ambiguous) {
        warn_once("%s: its time goes back, so some events have no %s", recording->reader.name,
                  CLOCK_COLUMN);
    }
}

static void declare_tracks(Recording *recording) {
    static const char *const reserved[] = {"signal", "events", "trials", SPIKES_TABLE};
    Reader *reader = &recording->reader;
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        name_unique(&taken, reserved[i]);
    }
    for (size_t i = 0; i < recording->table_count; i++) {
        name_unique(&taken, recording->tables[i].name);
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
    for (size_t i = 0; i < reader->catalogue.count; i++) {
        const Signal *signal = &reader->catalogue.streams[i]->signal;
        for (size_t c = 0; c < signal->channel_count; c++) {
            const Channel *channel = &signal->channels[c];
            if (!rate_is_possible(signal->rate) || !isfinite(channel->gain + channel->offset)) {
                return FAIL(err, "%s: channel %s has an impossible rate (%g Hz) or gain (%g)",
                            reader->name, channel->name, signal->rate, channel->gain);
            }
        }
    }
    return true;
}

static void declare_tables(Recording *recording) {
    Catalogue *catalogue = &recording->reader.catalogue;
    for (size_t i = 0; i < recording->table_count; i++) {
        const NamedTable *own = &recording->tables[i];
        table_add_layout_of(&catalogue_add_table(catalogue, own->name)->table, &own->table);
    }
    if (recording->spikes.count > 0) {
        bool with_clock = catalogue_last_clock(catalogue) > 1;
        for (size_t i = 0; i < recording->spikes.count; i++) {
            with_clock |= recording->spikes.trains[i].clock == 0;
        }
        recording->spike_stream = catalogue_add_table(catalogue, SPIKES_TABLE);
        spikes_start_table(&recording->spike_stream->table, with_clock);
    }
}

static const Stream *main_stream(const Recording *recording) {
    const Catalogue *catalogue = &recording->reader.catalogue;
    static const char *const preferred[] = {"signal", "trials", "events", SPIKES_TABLE};
    if (recording->main == NULL && recording->spike_stream != NULL &&
        recording->reader.options.selection.streams.count > 0) {
        return recording->spike_stream;
    }
    for (size_t i = 0; i < COUNT_OF(preferred); i++) {
        const Stream *stream = catalogue_find(catalogue, preferred[i]);
        if (stream != NULL) {
            return stream;
        }
    }
    return catalogue->streams[0];
}

bool recording_start(Recording *recording, Error *err) {
    Reader *reader = &recording->reader;
    if (!recording_choose(recording, err)) {
        return false;
    }
    if (recording->main != NULL) {
        declare_tracks(recording);
    }
    declare_tables(recording);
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
    reader->opening.main = main_stream(recording)->name;
    recording->ended =
        recording->advance == NULL || (recording->track_count > 0 && recording->main == NULL);
    return check_scales(reader, err);
}
