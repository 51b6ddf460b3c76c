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
    TriggerChannels triggers;
    Events codes;         /* that those gave, with rows for times */
    MarkerState *markers; /* for each channel of a stream of events */
    const char *damage;   /* of its header */
    double due;           /* the stamp of a sample that has none: a nominal period after the last */
} XdfStream;

typedef struct {
    size_t count;
    XdfStream *items;
} XdfStreams;

static void streams_free(XdfStreams *streams) {
    for (size_t i = 0; i < streams->count; i++) {
        free(streams->items[i].header.channels);
        sender_clock_free(&streams->items[i].clock);
        timeline_free(&streams->items[i].timeline);
        triggers_free(&streams->items[i].triggers);
        events_free(&streams->items[i].codes);
        free(streams->items[i].markers);
    }
    free(streams->items);
}

static XdfStream *stream_of(const XdfStreams *streams, const Chunks *chunks) {
    for (size_t i = 0; i < streams->count; i++) {
        if (streams->items[i].id == chunks->stream) {
            return &streams->items[i];
        }
    }
    return NULL;
}

static bool add_stream(XdfStreams *streams, Chunks *chunks, Error *err) {
    const size_t size = (size_t)(chunks->end - chunks->at);
    if (size > MAX_FRAME_BYTES || streams->count == MAX_STREAMS) {
        return FAIL_IN(chunks->input, err, "it has over %d streams, or a header of over %d MiB",
                       MAX_STREAMS, MAX_FRAME_BYTES >> 20);
    }
    const unsigned char *xml = chunks_take(chunks, size);
    RESIZE(streams->items, streams->count + 1);
    XdfStream *stream = &streams->items[streams->count++];
    *stream = (XdfStream){.id = chunks->stream};
    Error damage;
    if (!chunks->failed && !xdf_header_parse(&stream->header, xml, size, &damage)) {
        stream->damage = intern_format("%s: %s", chunks->input->name, damage.text);
    }
    return true;
}

static void add_offset(XdfStream *stream, Chunks *chunks) {
    double values[2];
    const unsigned char *bytes = chunks_take(chunks, sizeof values);
    if (bytes != NULL) {
        memcpy(values, bytes, sizeof values);
        sender_clock_add(&stream->clock, (XdfOffset){chunks->start, values[0], values[1]});
    }
}

static bool find_streams(XdfStreams *streams, const Input *input, Error *err) {
    OWNED_BY(chunks_free) Chunks chunks = chunks_start(input);
    while (chunks_next(&chunks, err)) {
        if (chunks.tag == CHUNK_END) {
            return true;
        }
        XdfStream *stream = stream_of(streams, &chunks);
        if (stream != NULL && chunks.tag == CHUNK_CLOCK_OFFSET) {
            add_offset(stream, &chunks);
        } else if (stream != NULL) {
            stream->has_samples |= chunks.samples_left > 0;
        } else if (chunks.tag == CHUNK_SAMPLES) {
            chunks_warn_of_damage(&chunks);
        } else if (chunks.tag == CHUNK_STREAM_HEADER && !add_stream(streams, &chunks, err)) {
            return false;
        }
    }
    return false;
}

static bool is_events(const XdfStream *stream) {
    const XdfHeader *header = &stream->header;
    return stream->damage == NULL && (header->is_text || type_is_trigger(header->type) ||
                                      (header->rate == 0 && header->channel_count == 1));
}

static bool has_track(const XdfStream *stream) {
    return stream->damage != NULL ||
           (stream->has_samples && !is_events(stream) && stream->header.rate > 0);
}

static void add_track(Recording *recording, XdfStream *stream) {
    const XdfHeader *header = &stream->header;
    Track *track =
        recording_add_track(recording, header->rate, element_sample_type(header->element));
    track->name = header->name[0] != '\0' ? header->name : NULL;
    track->damage = stream->damage;
    if (stream->damage != NULL) {
        return;
    }
    track->store = xdf_store_new(recording->reader.input, stream->id, header->element);
    for (size_t i = 0; i < header->channel_count; i++) {
        track_add_typed_channel(track, header->channels[i].channel, header->channels[i].type);
    }
    triggers_find(&stream->triggers, track);
}

static void add_tracks(Recording *recording, XdfStreams *streams) {
    for (size_t i = 0; i < streams->count; i++) {
        XdfStream *stream = &streams->items[i];
        sender_clock_fit(&stream->clock);
        stream->timeline = timeline_start((StampEstimate){stream->header.rate, .jittery = true});
        if (has_track(stream)) {
            add_track(recording, stream);
        } else if (is_events(stream)) {
            stream->markers = NEW(MarkerState, stream->header.channel_count);
        } else if (stream->has_samples) {
            input_warn(recording->reader.input,
                       "%s has several channels and no rate, and is left out", stream->header.name);
        }
        recording->has_events |= is_events(stream) || stream->triggers.count > 0;
    }
    for (size_t i = 0, track = 0; i < streams->count; i++) {
        streams->items[i].track =
            has_track(&streams->items[i]) ? &recording->tracks[track++] : NULL;
    }
}

/* Takes the stamp in `due`, and moves that on. */
static double take_time(XdfStream *stream, const Chunks *chunks) {
    const double time = sender_clock_convert(&stream->clock, chunks->start, stream->due);
    stream->due += stream->header.rate > 0 ? stream->timeline.rule.period : 0;
    return time;
}

static void time_rows(XdfStream *stream, Chunks *chunks) {
    const XdfHeader *header = &stream->header;
    const size_t size = header->channel_count * header->element.size;
    OWNED double *samples = stream->triggers.count > 0 ? NEW(double, header->channel_count) : NULL;
    xdf_store_note_chunk(stream->track->store, chunks->start, stream->row_count);
    for (const unsigned char *row; (row = chunks_take_row(chunks, size, &stream->due)) != NULL;
         stream->row_count++) {
        Error damage;
        if (!timeline_add(&stream->timeline, 1, take_time(stream, chunks), &damage)) {
            error_set_place(&damage, "%s: %s", chunks->input->name, header->name);
            track_note_damage(stream->track, &damage);
            stream->track = NULL;
            chunks->samples_left = 0;
            return;
        }
        if (samples != NULL) {
            elements_to_samples(header->element, memcpy(samples, row, size), header->channel_count);
            triggers_take_row(&stream->triggers, stream->track, samples,
                              (Event){.clock = 1, .time = (double)stream->row_count},
                              &stream->codes);
        }
    }
}

/* A code takes the time that its sample is given, and not that sample's jittering stamp. */
static void place_rows(Recording *recording, XdfStream *stream) {
    Error damage;
    if (!timeline_apply(&stream->timeline, stream->track, recording->reader.input, &damage)) {
        error_set_place(&damage, "%s: %s", recording->reader.input->name, stream->header.name);
        track_note_damage(stream->track, &damage);
        return;
    }
    while (stream->codes.count > 0) {
        Event event = events_remove_first(&stream->codes);
        event.time = track_row_time(stream->track, event.time).time;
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

static void add_events(Recording *recording, XdfStream *stream, Chunks *chunks) {
    const XdfHeader *header = &stream->header;
    for (; chunks_take_stamp(chunks, &stream->due); chunks->samples_left--) {
        Event event = {.clock = 1, .time = take_time(stream, chunks), .source = header->name};
        for (size_t i = 0; i < header->channel_count; i++) {
            if (!take_label(header, chunks, &event.label)) {
                return;
            }
            if (header->channel_count > 1) {
                event.source = intern_format("%s.%zu", header->name, i + 1);
            }
            if (header->is_text ||
                marker_is_event(&stream->markers[i], header->rate, event.time, event.label)) {
                events_add(&recording->events, event);
            }
        }
    }
}

static bool read_times(Recording *recording, const XdfStreams *streams, Error *err) {
    const Names *channels = &recording->reader.options.channels;
    OWNED_BY(chunks_free) Chunks chunks = chunks_start(recording->reader.input);
    for (size_t i = 0; i < streams->count; i++) {
        XdfStream *stream = &streams->items[i];
        if (stream->track != NULL && stream->triggers.count == 0 &&
            track_count_wanted(stream->track, channels) == 0) {
            stream->track = NULL;
        }
    }
    while (chunks_next(&chunks, err)) {
        if (chunks.tag == CHUNK_END) {
            return true;
        }
        XdfStream *stream = chunks.tag == CHUNK_SAMPLES ? stream_of(streams, &chunks) : NULL;
        if (stream == NULL || (stream->track == NULL && !is_events(stream))) {
            continue;
        }
        if (stream->track == NULL) {
            add_events(recording, stream, &chunks);
        } else {
            time_rows(stream, &chunks);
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
    OWNED_BY(streams_free) XdfStreams streams = {0};
    if (!find_streams(&streams, reader->input, err)) {
        return false;
    }
    add_tracks(recording, &streams);
    if (!recording_choose(recording, err) || !read_times(recording, &streams, err)) {
        return false;
    }
    for (size_t i = 0; i < streams.count; i++) {
        XdfStream *stream = &streams.items[i];
        if (stream->track != NULL) {
            place_rows(recording, stream);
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
