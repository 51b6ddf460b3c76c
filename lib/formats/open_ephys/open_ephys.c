/* The binary format of Open Ephys, from version 0.4: structure.oebin and the folders beside it. */
#include "base/limits.h"
#include "base/path.h"
#include "formats/array_store.h"
#include "formats/fields.h"
#include "formats/members.h"
#include "formats/open_ephys/channel.h"
#include "formats/open_ephys/events.h"

#include <sys/stat.h>

/* What is known of a track besides. */
typedef struct {
    const json_t *entry;
    const char *samples; /* their path */
    TimeMap to_shared;   /* from its own clock; the slope is 0 unless it was synchronised */
    TimeMap to_main;
} Origin;

/* An input's values are volts, whichever voltage the header names. */
static Channel read_channel(const Input *header, const json_t *stream, const json_t *entry) {
    enum { TYPE_AUX = 1 }; /* and ADC is 2; only later versions give a type */
    const char *unit = json_text(entry, "units");
    Channel channel = open_ephys_channel(
        json_text(entry, "channel_name"),
        json_number(entry, "type") >= TYPE_AUX || strcmp(unit, "V") == 0 ||
            strstr(json_text(stream, "source_processor_name"), "NI-DAQ") != NULL);
    channel.gain = json_number(entry, "bit_volts");
    channel.unit = unit[0] == '\0' || unit_is_voltage(unit) ? channel.unit : unit;
    return isnan(channel.gain) ? channel_of_counts(header, channel.name) : channel;
}

static bool add_channels(Track *track, const Input *header, const json_t *entry, Error *err) {
    const size_t count = json_count(entry, "channels");
    if (!(track->stored.rate > 0) || count == 0 || count > MAX_CHANNELS ||
        json_number(entry, "num_channels") != (double)count) {
        return FAIL_IN(header, err, "%s lacks a sound sample_rate or num_channels", track->name);
    }
    for (size_t i = 0; i < count; i++) {
        track_add_channel(track, read_channel(header, entry, json_item(entry, "channels", i)));
    }
    return true;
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

static bool place_numbered_rows(Track *track, const Npy *numbers, size_t numbered, Error *err) {
    Store *store = track->store;
    const double rate = track->stored.rate;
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
    return true;
}

/* After a crash, which leaves the shape of the numbers stale, it is the last of them that are
 * missing. Otherwise any may be, and a jump may be a loss of numbers and not of samples. */
static bool place_spare_rows(Track *track, const Input *samples, const Npy *numbers, size_t total,
                             Error *err) {
    Store *store = track->store;
    const double rate = track->stored.rate;
    const Interval time = track_extent_in_time(track);
    if (store->stretch_count > 1 && store->row_count < total) {
        if (store_last_clock(store) == 1 && round((time.to - time.from) * rate) == (double)total) {
            store->stretch_count = 1;
            store->row_count = store->stretches[0].count = total;
        } else if (numbers->shape[0] == numbers->count) {
            return FAIL_IN(samples, err,
                           "it has %zu samples and %zu sample numbers, which jump, so the samples' "
                           "times are unknown",
                           total, numbers->count);
        }
    }
    store_place(store, rate, total - store->row_count, time.to);
    return true;
}

static bool place_rows(Track *track, const Input *samples, const Npy *numbers, Error *err) {
    const bool finished = numbers->shape[0] == numbers->count;
    if (finished &&
        !array_check_width(samples, array_layout_of_int16(track), numbers->count, err)) {
        return false;
    }
    const size_t total = array_store_add(track->store, samples, 0, ROWS_TO_END);
    if (numbers->count > total) {
        input_warn(samples, "it should have %zu samples a channel, and holds %zu", numbers->count,
                   total);
    } else if (numbers->count == 0 && total > 0) {
        input_warn(samples, "it has no sample numbers, so it starts at time 0, unlike any events");
    }
    return place_numbered_rows(track, numbers, size_min(total, numbers->count), err) &&
           place_spare_rows(track, samples, numbers, total, err);
}

static bool read_stream(Track *track, const Input *header, Origin *origin, Error *err) {
    if (!add_channels(track, header, origin->entry, err)) {
        return false;
    }
    track->store = array_store_of_int16(track);
    OWNED_BY(stamp_files_close) StampFiles stamps = {0};
    OWNED_INPUT Input *samples = input_open(origin->samples, NULL, err);
    return samples != NULL && stamp_files_open(&stamps, header, "continuous", origin->entry, err) &&
           place_rows(track, samples, &stamps.numbers, err) &&
           stamp_files_find_shared_clock(&stamps, track->stored.rate, &origin->to_shared, err);
}

/* A stream whose samples are not there is passed over, since the large ones are often removed. */
static void add_stream(Recording *recording, const json_t *entry, Origin *origin) {
    const Input *header = recording->reader.input;
    const char *folder = open_ephys_folder(header, "continuous", entry);
    *origin = (Origin){.entry = entry, .samples = path_beside(folder, "continuous.dat")};
    if (!path_exists(origin->samples)) {
        input_warn(header, "the samples of %s are missing", open_ephys_stream_name(entry));
        return;
    }
    Track *track = recording_add_track(recording, json_number(entry, "sample_rate"), SAMPLE_INT16);
    track->name = open_ephys_stream_name(entry);
    Error damage;
    if (!read_stream(track, header, origin, &damage)) {
        track_note_damage(track, &damage);
    }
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
            origins[i].to_main = time_map_then(own, from_shared);
            track_retime(track, &origins[i].to_main, 1);
        } else if (track != recording->main && !track->left_out) {
            warn_unsynchronised(recording, origins[i].entry);
        }
    }
    return from_shared;
}

/* The stream whose samples the events count: the one that their folder is named after or, for
 * messages and the events of a plugin, the one that they name. NULL when it is not there. */
static const Origin *origin_of(const Recording *recording, const json_t *events,
                               const Origin *origins) {
    const Origin *named = NULL;
    for (const Origin *origin = origins; origin < origins + recording->track_count; origin++) {
        const char *folder = json_text(origin->entry, "folder_name");
        if (strncmp(json_text(events, "folder_name"), folder, strlen(folder)) == 0) {
            return origin;
        }
        if (named == NULL &&
            open_ephys_stream_name(events) == open_ephys_stream_name(origin->entry)) {
            named = origin;
        }
    }
    return named;
}

/* The first lines on a stream, which are its device's, go by its name, and others by their folder.
 */
static const char *source_of(const json_t *header, size_t index) {
    const json_t *entry = json_item(header, "events", index);
    const char *name = open_ephys_stream_name(entry);
    for (size_t i = 0; i < index; i++) {
        const json_t *earlier = json_item(header, "events", i);
        if (open_ephys_stream_name(earlier) == name &&
            strcmp(json_text(earlier, "type"), "string") != 0) {
            const char *folder = json_text(entry, "folder_name");
            const char *usual = strstr(folder, "/TTL/");
            const size_t size = usual != NULL ? (size_t)(usual - folder) : strlen(folder);
            return intern_bytes(folder, size - (size > 0 && folder[size - 1] == '/'));
        }
    }
    return name;
}

static bool add_events(Recording *recording, const json_t *entry, const char *source,
                       const Origin *origins, TimeMap from_shared, Error *err) {
    OWNED_BY(stamp_files_close) StampFiles stamps = {0};
    if (!stamp_files_open(&stamps, recording->reader.input, "events", entry, err)) {
        return false;
    }
    const Origin *origin = origin_of(recording, entry, origins);
    EventFolder folder = {entry, source, &stamps,
                          .map = origin != NULL ? origin->to_main : SAME_TIME};
    if (origin != NULL || stamps.seconds.count == 0) {
        return open_ephys_add_events(recording, &folder, err);
    }
    double first;
    TimeMap to_shared = {0};
    if (!npy_read_numbers(&stamps.seconds, 0, 1, &first, err) ||
        (first < 0 && !stamp_files_find_shared_clock(&stamps, json_number(entry, "sample_rate"),
                                                     &to_shared, err))) {
        return false;
    }
    folder.shared = first >= 0 && from_shared.slope > 0;
    if (folder.shared || to_shared.slope * from_shared.slope > 0) {
        folder.map = folder.shared ? from_shared : time_map_then(to_shared, from_shared);
    } else if (recording->main != NULL) {
        warn_unsynchronised(recording, entry);
    }
    return open_ephys_add_events(recording, &folder, err);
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
        add_stream(recording, json_item(header, "continuous", i), &origins[recording->track_count]);
    }
    if (!choose(recording, address, origins, err)) {
        return false;
    }
    const TimeMap from_shared = move_to_main_clock(recording, origins);
    recording->has_events = true;
    if (json_count(header, "events") > MAX_STREAMS) {
        return FAIL_IN(input, err, "it has over %d folders of events", MAX_STREAMS);
    }
    for (size_t i = 0; i < json_count(header, "events"); i++) {
        if (!add_events(recording, json_item(header, "events", i), source_of(header, i), origins,
                        from_shared, err)) {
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
