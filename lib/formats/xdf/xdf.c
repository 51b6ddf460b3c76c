/* XDF, as LabRecorder writes it. A first walk finds the streams and their clock offsets, and a
 * second puts every time stamp on the recorder's clock. Samples are read in their turn. */
#include "base/limits.h"
#include "base/memory.h"
#include "formats/fields.h"
#include "formats/markers.h"
#include "formats/recording.h"
#include "formats/timeline.h"
#include "formats/xdf/chunks.h"
#include "formats/xdf/clock.h"
#include "formats/xdf/header.h"
#include "formats/xdf/store.h"

/* One of the file's streams. */
typedef struct {
    uint32_t id;
    XdfHeader header;
    SenderClock clock;
    bool has_samples;
    Track *track; /* NULL for a stream of events */
    Timeline timeline;
    size_t row_count;
    Triggers triggers;
    Events codes;         /* that those gave, with rows for times */
    MarkerState *markers; /* for each channel of a stream of events */
    const char *damage;   /* of its header */
    double due;           /* the stamp of a sample that has none: a nominal period after the last */
} Feed;

typedef struct {
    size_t count;
    Feed *items;
} Feeds;

static void feeds_free(Feeds *feeds) {
    for (size_t i = 0; i < feeds->count; i++) {
        free(feeds->items[i].header.channels);
        sender_clock_free(&feeds->items[i].clock);
        timeline_free(&feeds->items[i].timeline);
        triggers_free(&feeds->items[i].triggers);
        events_free(&feeds->items[i].codes);
        free(feeds->items[i].markers);
    }
    free(feeds->items);
}

static Feed *feed_of(const Feeds *feeds, const Chunks *chunks) {
    for (size_t i = 0; i < feeds->count; i++) {
        if (feeds->items[i].id == chunks->stream) {
            return &feeds->items[i];
        }
    }
    return NULL;
}

static bool add_feed(Feeds *feeds, Chunks *chunks, Error *err) {
    const size_t size = (size_t)(chunks->end - chunks->at);
    if (size > MAX_FRAME_BYTES || feeds->count == MAX_STREAMS) {
        return FAIL_IN(chunks->input, err, "it has over %d streams, or a header of over %d MiB",
                       MAX_STREAMS, MAX_FRAME_BYTES >> 20);
    }
    const unsigned char *xml = chunks_take(chunks, size);
    RESIZE(feeds->items, feeds->count + 1);
    Feed *feed = &feeds->items[feeds->count++];
    *feed = (Feed){.id = chunks->stream};
    Error damage;
    if (!chunks->failed && !xdf_header_parse(&feed->header, xml, size, &damage)) {
        feed->damage = intern_format("%s: %s", chunks->input->name, damage.text);
    }
    return true;
}

static void add_offset(Feed *feed, Chunks *chunks) {
    double values[2];
    const unsigned char *bytes = chunks_take(chunks, sizeof values);
    if (bytes != NULL) {
        memcpy(values, bytes, sizeof values);
        sender_clock_add(&feed->clock, (XdfOffset){chunks->start, values[0], values[1]});
    }
}

static bool find_feeds(Feeds *feeds, const Input *input, Error *err) {
    OWNED_BY(chunks_free) Chunks chunks = chunks_start(input);
    while (chunks_next(&chunks, err)) {
        if (chunks.tag == CHUNK_END) {
            return true;
        }
        Feed *feed = feed_of(feeds, &chunks);
        if (feed != NULL && chunks.tag == CHUNK_CLOCK_OFFSET) {
            add_offset(feed, &chunks);
        } else if (feed != NULL) {
            feed->has_samples |= chunks.samples_left > 0;
        } else if (chunks.tag == CHUNK_SAMPLES) {
            chunks_warn_of_damage(&chunks);
        } else if (chunks.tag == CHUNK_STREAM_HEADER && !add_feed(feeds, &chunks, err)) {
            return false;
        }
    }
    return false;
}

static bool is_events(const Feed *feed) {
    const XdfHeader *header = &feed->header;
    return feed->damage == NULL && (header->is_text || type_is_trigger(header->type) ||
                                    (header->rate == 0 && header->channel_count == 1));
}

static bool has_track(const Feed *feed) {
    return feed->damage != NULL || (feed->has_samples && !is_events(feed) && feed->header.rate > 0);
}

static void add_track(Recording *recording, Feed *feed) {
    const XdfHeader *header = &feed->header;
    Track *track =
        recording_add_track(recording, header->rate, element_sample_type(header->element));
    track->name = header->name[0] != '\0' ? header->name : NULL;
    track->damage = feed->damage;
    if (feed->damage != NULL) {
        return;
    }
    track->store = xdf_store_new(recording->reader.input, feed->id, header->element);
    for (size_t i = 0; i < header->channel_count; i++) {
        track_add_typed_channel(track, header->channels[i].channel, header->channels[i].type);
    }
    triggers_find(&feed->triggers, track);
}

static void add_tracks(Recording *recording, Feeds *feeds) {
    for (size_t i = 0; i < feeds->count; i++) {
        Feed *feed = &feeds->items[i];
        sender_clock_fit(&feed->clock);
        feed->timeline = timeline_start((StampEstimate){feed->header.rate, .jittery = true});
        if (has_track(feed)) {
            add_track(recording, feed);
        } else if (is_events(feed)) {
            feed->markers = NEW(MarkerState, feed->header.channel_count);
        } else if (feed->has_samples) {
            input_warn(recording->reader.input,
                       "%s has several channels and no rate, and is left out", feed->header.name);
        }
        recording->has_events |= is_events(feed) || feed->triggers.count > 0;
    }
    for (size_t i = 0, track = 0; i < feeds->count; i++) {
        feeds->items[i].track = has_track(&feeds->items[i]) ? &recording->tracks[track++] : NULL;
    }
}

/* Takes the stamp in `due`, and moves that on. */
static double take_time(Feed *feed, const Chunks *chunks) {
    const double time = sender_clock_convert(&feed->clock, chunks->start, feed->due);
    feed->due += feed->header.rate > 0 ? feed->timeline.rule.period : 0;
    return time;
}

static void time_rows(Feed *feed, Chunks *chunks) {
    const XdfHeader *header = &feed->header;
    const size_t size = header->channel_count * header->element.size;
    OWNED double *samples = feed->triggers.count > 0 ? NEW(double, header->channel_count) : NULL;
    xdf_store_note_chunk(feed->track->store, chunks->start, feed->row_count);
    for (const unsigned char *row; (row = chunks_take_row(chunks, size, &feed->due)) != NULL;
         feed->row_count++) {
        Error damage;
        if (!timeline_add(&feed->timeline, 1, take_time(feed, chunks), &damage)) {
            error_set_place(&damage, "%s: %s", chunks->input->name, header->name);
            track_note_damage(feed->track, &damage);
            feed->track = NULL;
            chunks->samples_left = 0;
            return;
        }
        if (samples != NULL) {
            elements_to_samples(header->element, memcpy(samples, row, size), header->channel_count);
            triggers_take_row(&feed->triggers, feed->track, samples,
                              (Event){.clock = 1, .time = (double)feed->row_count}, &feed->codes);
        }
    }
}

/* A code takes the time that its sample is given, and not that sample's jittering stamp. */
static void place_rows(Recording *recording, Feed *feed) {
    Error damage;
    if (!timeline_apply(&feed->timeline, feed->track, recording->reader.input, &damage)) {
        error_set_place(&damage, "%s: %s", recording->reader.input->name, feed->header.name);
        track_note_damage(feed->track, &damage);
        return;
    }
    while (feed->codes.count > 0) {
        Event event = events_remove_first(&feed->codes);
        event.time = track_row_time(feed->track, event.time).time;
        events_add(&recording->events, event);
    }
}

static bool take_label(const XdfHeader *header, Chunks *chunks, Cell *label) {
    size_t size = header->element.size;
    const unsigned char *bytes =
        !header->is_text || chunks_take_count(chunks, &size) ? chunks_take(chunks, size) : NULL;
    if (bytes != NULL && header->is_text) {
        *label = field_label(bytes, size);
    } else if (bytes != NULL) {
        elements_to_doubles(header->element, memcpy(label, bytes, size), 1);
        *label = cell_of_number(*label);
    }
    return bytes != NULL;
}

static void add_events(Recording *recording, Feed *feed, Chunks *chunks) {
    const XdfHeader *header = &feed->header;
    for (; chunks_take_stamp(chunks, &feed->due); chunks->samples_left--) {
        Event event = {.clock = 1, .time = take_time(feed, chunks), .source = header->name};
        for (size_t i = 0; i < header->channel_count; i++) {
            if (!take_label(header, chunks, &event.label)) {
                return;
            }
            if (header->channel_count > 1) {
                event.source = intern_format("%s.%zu", header->name, i + 1);
            }
            if (header->is_text ||
                marker_is_event(&feed->markers[i], header->rate, event.time, event.label)) {
                events_add(&recording->events, event);
            }
        }
    }
}

static bool read_times(Recording *recording, const Feeds *feeds, Error *err) {
    const Names *channels = &recording->reader.options.channels;
    OWNED_BY(chunks_free) Chunks chunks = chunks_start(recording->reader.input);
    for (size_t i = 0; i < feeds->count; i++) {
        Feed *feed = &feeds->items[i];
        if (feed->track != NULL && feed->triggers.count == 0 &&
            track_count_wanted(feed->track, channels) == 0) {
            feed->track = NULL;
        }
    }
    while (chunks_next(&chunks, err)) {
        if (chunks.tag == CHUNK_END) {
            return true;
        }
        Feed *feed = chunks.tag == CHUNK_SAMPLES ? feed_of(feeds, &chunks) : NULL;
        if (feed == NULL || (feed->track == NULL && !is_events(feed))) {
            continue;
        }
        if (feed->track == NULL) {
            add_events(recording, feed, &chunks);
        } else {
            time_rows(feed, &chunks);
        }
        if (chunks.samples_left > 0 && !chunks.failed) {
            chunks_warn_of_damage(&chunks);
        }
    }
    return false;
}

static bool open_xdf(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    OWNED_BY(feeds_free) Feeds feeds = {0};
    if (!find_feeds(&feeds, reader->input, err)) {
        return false;
    }
    add_tracks(recording, &feeds);
    if (!recording_choose(recording, err) || !read_times(recording, &feeds, err)) {
        return false;
    }
    for (size_t i = 0; i < feeds.count; i++) {
        Feed *feed = &feeds.items[i];
        if (feed->track != NULL) {
            place_rows(recording, feed);
        }
    }
    recording_find_event_clocks(recording);
    return recording_start(recording, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    return field_starts(head, size, "XDF:") && size > strlen("XDF:") && head[strlen("XDF:")] <= 8;
}

const Format xdf_format = {
    .name = "XDF",
    .recognise = recognise,
    .seeks = true,
    .size = sizeof(Recording),
    .open = open_xdf,
    .files = "*.xdf",
};
