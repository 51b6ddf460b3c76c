/* The binary format of Open Ephys, from version 0.4: structure.oebin and the folders beside it. */
#include "base/limits.h"
#include "base/path.h"
#include "formats/array_store.h"
#include "formats/fields.h"
#include "formats/members.h"
#include "formats/open_ephys/events.h"

#include <sys/stat.h>

/* What is known of a track besides. */
typedef struct {
    const json_t *entry;
    const char *samples; /* their path */
    TimeMap to_shared;   /* from its own clock; the slope is 0 unless it was synchronised */
    TimeMap to_main;
} Origin;

static Channel read_channel(const json_t *stream, const json_t *entry) {
    enum { TYPE_AUX = 1 }; /* and ADC is 2; only later versions give a type */
    Channel channel = {.name = json_text(entry, "channel_name"),
                       .unit = "uV",
                       .gain = json_number(entry, "bit_volts")};
    if (strstr(channel.name, "SYNC") != NULL) {
        channel.unit = "counts";
        channel.auxiliary = true;
    } else if (json_number(entry, "type") >= TYPE_AUX || strstr(channel.name, "ADC") != NULL ||
               strstr(channel.name, "AUX") != NULL || strcmp(json_text(entry, "units"), "V") == 0 ||
               strstr(json_text(stream, "source_processor_name"), "NI-DAQ") != NULL) {
        channel.unit = "V"; /* whatever the header says */
        channel.auxiliary = true;
    }
    return channel;
}

static Track *add_track(Recording *recording, const json_t *entry, Error *err) {
    const size_t count = json_count(entry, "channels");
    const double rate = json_number(entry, "sample_rate");
    bool sound = rate > 0 && count > 0 && count <= MAX_CHANNELS &&
                 json_number(entry, "num_channels") == (double)count;
    Track *track = recording_add_track(recording, rate, SAMPLE_INT16);
    track->name = open_ephys_stream_name(entry);
    for (size_t i = 0; sound && i < count; i++) {
        const Channel channel = read_channel(entry, json_item(entry, "channels", i));
        track_add_channel(track, channel);
        sound = !isnan(channel.gain);
    }
    if (!sound) {
        error_set(err, ERROR_DATA, "%s: %s lacks a sound sample_rate, num_channels or bit_volts",
                  recording->reader.input->name, track->name);
    }
    return sound ? track : NULL;
}

/* Sample numbers go up by one until some are lost, so the end of a run is found by doubling and
 * then halving a step, and few of them are read. */
static bool count_run(const Npy *numbers, size_t first, size_t most, double *start, size_t *count,
                      Error *err) {
    if (!npy_read_numbers(numbers, first, 1, start, err)) {
        return false;
    }
    bool growing = true;
    *count = 1;
    for (size_t step = 1; step > 0; step = growing ? 2 * step : step / 2) {
        const size_t last = *count + step - 1;
        double number = NAN;
        if (last < most && !npy_read_numbers(numbers, first + last, 1, &number, err)) {
            return false;
        }
        const bool unbroken = number == *start + (double)last;
        *count += unbroken ? step : 0;
        growing &= unbroken;
    }
    return true;
}

static bool place_rows(Track *track, const Input *samples, const Npy *numbers, Error *err) {
    Store *store = track->store;
    const double rate = track->stored.rate;
    const size_t total = array_store_add(store, samples, 0, ROWS_TO_END);
    const size_t numbered = size_min(total, numbers->count);
    if (numbers->count > total) {
        input_warn(samples, "it should have %zu samples a channel, and holds %zu", numbers->count,
                   total);
    } else if (numbered == 0 && total > 0) {
        input_warn(samples, "it has no sample numbers, so it starts at time 0, unlike any events");
    }
    while (store->row_count < numbered) {
        double start;
        size_t count;
        if (!count_run(numbers, store->row_count, numbered - store->row_count, &start, &count,
                       err)) {
            return false;
        }
        store_place(store, rate, count, start / rate);
        if (!store_check_stretches(store->stretch_count, err)) {
            return FAIL_WITHIN(err, "%s", numbers->input->name);
        }
    }
    store_place(store, rate, total - numbered, track_extent_in_time(track).to);
    return true;
}

/* The first stamps were written before the program had seen enough pulses, and are -1 for ever if
 * it saw none. */
static bool find_shared_clock(const StampFiles *stamps, double rate, TimeMap *map, Error *err) {
    static const double most_drift = 1e-3;
    const size_t count = size_min(stamps->numbers.count, stamps->seconds.count);
    const size_t rows[] = {count / 4, count - 1};
    double own[2] = {0};
    double shared[2] = {0};
    for (size_t i = 0; i < 2 && count > 0; i++) {
        if (!npy_read_numbers(&stamps->numbers, rows[i], 1, &own[i], err) ||
            !npy_read_numbers(&stamps->seconds, rows[i], 1, &shared[i], err)) {
            return false;
        }
    }
    const double slope = (shared[1] - shared[0]) / ((own[1] - own[0]) / rate);
    *map = (TimeMap){own[0] / rate, shared[0], fabs(slope - 1) < most_drift ? slope : 0};
    return true;
}

/* A stream whose samples are not there is passed over, since the large ones are often removed. */
static bool add_stream(Recording *recording, const json_t *entry, Origin *origin, Error *err) {
    OWNED_BY(stamps_close) StampFiles stamps = {0};
    if (!stamps_open(&stamps, recording->reader.input, "continuous", entry, err)) {
        return false;
    }
    *origin = (Origin){.entry = entry, .samples = path_beside(stamps.folder, "continuous.dat")};
    if (!path_exists(origin->samples)) {
        input_warn(recording->reader.input, "the samples of %s are missing",
                   open_ephys_stream_name(entry));
        return true;
    }
    OWNED_INPUT Input *samples = input_open(origin->samples, NULL, err);
    Track *track = samples != NULL ? add_track(recording, entry, err) : NULL;
    if (track == NULL) {
        return false;
    }
    track->store = array_store_of_int16(track);
    return place_rows(track, samples, &stamps.numbers, err) &&
           find_shared_clock(&stamps, track->stored.rate, &origin->to_shared, err);
}

static bool name_one_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && same_file(&first, &second);
}

/* To name one stream's samples is to choose that stream. */
static bool choose(Recording *recording, const char *address, const Origin *origins, Error *err) {
    Names *wanted = &recording->reader.options.selection.streams;
    const Names given = *wanted;
    const char *name = NULL;
    for (size_t i = 0; given.count == 0 && i < recording->track_count; i++) {
        if (name_one_file(address, origins[i].samples)) {
            name = recording->tracks[i].name;
            *wanted = (Names){.count = 1, .items = &name};
        }
    }
    const bool chosen = recording_choose(recording, err);
    *wanted = given;
    return chosen;
}

static void warn_unsynchronised(const Recording *recording, const json_t *entry) {
    input_warn(recording->reader.input, "%s was not synchronised with %s, and keeps its own clock",
               open_ephys_stream_name(entry), recording->main->name);
}

/* Returns the map from the shared clock to that of the main track, with a slope of 0 if unknown. */
static TimeMap move_to_main_clock(Recording *recording, Origin *origins) {
    if (recording->main == NULL) {
        return (TimeMap){0};
    }
    const TimeMap main = origins[recording->main - recording->tracks].to_shared;
    const TimeMap from_shared = {main.to, main.from, main.slope > 0 ? 1 / main.slope : 0};
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        const TimeMap own = origins[i].to_shared;
        origins[i].to_main = SAME_TIME;
        if (track != recording->main && own.slope * from_shared.slope > 0) {
            origins[i].to_main =
                (TimeMap){own.from, time_map(from_shared, own.to), own.slope * from_shared.slope};
            track_retime(track, origins[i].to_main);
        } else if (track != recording->main && !track->left_out) {
            warn_unsynchronised(recording, origins[i].entry);
        }
    }
    return from_shared;
}

/* The folder of TTL events is named after their stream's, and messages name the stream whose
 * samples they count. */
static bool belongs_to(const json_t *events, const json_t *stream) {
    const char *folder = json_text(stream, "folder_name");
    const bool messages = strcmp(json_text(events, "type"), "string") == 0;
    return messages ? open_ephys_stream_name(events) == open_ephys_stream_name(stream)
                    : strncmp(json_text(events, "folder_name"), folder, strlen(folder)) == 0;
}

static bool add_events(Recording *recording, const json_t *entry, const Origin *origins,
                       TimeMap from_shared, Error *err) {
    OWNED_BY(stamps_close) StampFiles stamps = {0};
    if (!stamps_open(&stamps, recording->reader.input, "events", entry, err)) {
        return false;
    }
    for (size_t i = 0; i < recording->track_count; i++) {
        if (belongs_to(entry, origins[i].entry)) {
            return open_ephys_add_events(recording, entry, &stamps, false, origins[i].to_main, err);
        }
    }
    double first = -1;
    if (!npy_read_numbers(&stamps.seconds, 0, stamps.seconds.count > 0, &first, err)) {
        return false;
    }
    const bool shared = first >= 0 && from_shared.slope > 0;
    if (!shared && stamps.seconds.count > 0 && recording->main != NULL) {
        warn_unsynchronised(recording, entry);
    }
    return open_ephys_add_events(recording, entry, &stamps, shared,
                                 shared ? from_shared : SAME_TIME, err);
}

static bool open_open_ephys(Reader *reader, const char *address, Error *err) {
    Recording *recording = recording_init(reader);
    Input *input = reader->input;
    if (!header_check_named(input, err) || !header_fill(input, err)) {
        return false;
    }
    OWNED_BY(json_release) json_t *header = json_parse(input->bytes, input->count, err);
    if (header == NULL) {
        return FAIL_WITHIN(err, "%s", input->name);
    }
    const size_t count = json_count(header, "continuous");
    OWNED Origin *origins = NEW(Origin, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_item(header, "continuous", i);
        if (!add_stream(recording, entry, &origins[recording->track_count], err)) {
            return false;
        }
    }
    if (!choose(recording, address, origins, err)) {
        return false;
    }
    const TimeMap from_shared = move_to_main_clock(recording, origins);
    recording->has_events = true;
    for (size_t i = 0; i < json_count(header, "events"); i++) {
        if (!add_events(recording, json_item(header, "events", i), origins, from_shared, err)) {
            return false;
        }
    }
    recording_find_event_clocks(recording);
    return recording_start(recording, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    const bool likely = field_contains(head, size, "\"GUI version\"") ||
                        field_contains(head, size, "\"bit_volts\"");
    return likely && head[0] == '{';
}

/* The samples lie in continuous/STREAM, and the events in events/STREAM/TTL. */
static const char *header_of(const char *member) {
    enum { MOST_FOLDERS_UP = 3 };
    const char *relative = "structure.oebin";
    for (int up = 0; up < MOST_FOLDERS_UP && !path_exists(path_beside(member, relative)); up++) {
        relative = intern_format("../%s", relative);
    }
    return path_beside(member, relative);
}

const Format open_ephys_format = {
    .name = "Open Ephys",
    .recognise = recognise,
    .size = sizeof(Recording),
    .open = open_open_ephys,
    .files = "structure.oebin",
    .members = "@(continuous.dat|sync_messages.txt|@(*timestamps|sample_numbers|*states|full_words|"
               "channels|text|data_array|metadata).npy)",
    .header_of = header_of,
};
