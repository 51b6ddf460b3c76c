/* BrainVision: a text header, a file of markers, and bare samples. */
#include "base/limits.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/array_store.h"
#include "formats/fields.h"
#include "formats/members.h"
#include "formats/recording.h"
#include "formats/settings.h"

#include <strings.h>

static bool says(const Settings *header, const char *key, const char *word) {
    return strcasecmp(settings_text(header, key), word) == 0;
}

/* Within a field, \1 stands for a comma. */
static const char *text_of(const char *value, size_t index) {
    const Slice part = value_part(value, ",", index);
    OWNED unsigned char *text = NEW(unsigned char, part.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < part.size; i++) {
        const bool comma = part.text[i] == '\\' && part.text[i + 1] == '1';
        text[size++] = comma ? ',' : (unsigned char)part.text[i];
        i += comma;
    }
    return field_text(text, size);
}

static bool read_element(const Settings *header, Element *element, Error *err) {
    static const struct {
        const char *name;
        Element element;
    } known[] = {{"INT_16", {ELEMENT_SIGNED, 2, false}},
                 {"UINT_16", {ELEMENT_UNSIGNED, 2, false}},
                 {"INT_32", {ELEMENT_SIGNED, 4, false}},
                 {"IEEE_FLOAT_32", {ELEMENT_FLOAT, 4, false}}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (says(header, "Binary Infos/BinaryFormat", known[i].name)) {
            *element = known[i].element;
            element->big_endian = element->kind != ELEMENT_FLOAT &&
                                  says(header, "Binary Infos/UseBigEndianOrder", "YES");
            return true;
        }
    }
    return FAIL(err, "%s: BinaryFormat '%.40s' is unknown", header->name,
                settings_text(header, "Binary Infos/BinaryFormat"));
}

static bool read_layout(const Settings *header, ArrayLayout *layout, Error *err) {
    const char *domain = settings_text(header, "Common Infos/DataType");
    if (!says(header, "Common Infos/DataFormat", "BINARY") ||
        (domain[0] != '\0' && strcasecmp(domain, "TIMEDOMAIN") != 0) ||
        settings_number(header, "Binary Infos/DataOffset") > 0 ||
        settings_number(header, "Binary Infos/SegmentHeaderSize") > 0 ||
        settings_number(header, "Binary Infos/TrailerSize") > 0) {
        return FAIL(err, "%s: its data are not plain binary samples in time; export them as such",
                    header->name);
    }
    double count;
    if (!settings_positive(header, "Common Infos/NumberOfChannels", &count, err)) {
        return false;
    }
    if (count < 1 || count > MAX_CHANNELS) {
        return FAIL(err, "%s: it has %g channels, and the limit is %d", header->name, count,
                    MAX_CHANNELS);
    }
    layout->channel_count = (size_t)count;
    layout->planar = says(header, "Common Infos/DataOrientation", "VECTORIZED");
    return read_element(header, &layout->element, err);
}

/* A channel is NAME,REFERENCE,RESOLUTION,UNIT. */
static bool add_channels(const Settings *header, Track *track, size_t count, Error *err) {
    for (size_t i = 1; i <= count; i++) {
        const char *entry = settings_text(header, intern_format("Channel Infos/Ch%zu", i));
        const Slice resolution = value_part(entry, ",", 2);
        const char *unit = text_of(entry, 3);
        const Channel channel = {.name = text_of(entry, 0),
                                 .unit = unit[0] != '\0' ? unit : "uV",
                                 .gain = resolution.size > 0 ? slice_number(resolution) : 1};
        if (entry[0] == '\0' || isnan(channel.gain)) {
            return FAIL(err, "%s: Ch%zu under [Channel Infos] is missing or damaged", header->name,
                        i);
        }
        track_add_channel(track, channel);
        Channel *added = &track->stored.channels[i - 1];
        added->auxiliary = strcmp(added->unit, "uV") != 0;
    }
    return true;
}

/* Renaming a recording's files leaves the old names in its header. `path` is NULL when the header
 * names no such member. */
static bool find_member(const Settings *header, const char *key, const char **path, Error *err) {
    const char *name = text_of(settings_text(header, key), 0);
    const char *dot = strrchr(name, '.');
    const char *named = path_beside(header->name, path_last(name));
    const char *renamed = dot != NULL ? path_with_extension(header->name, dot + 1) : named;
    if (named != renamed && path_exists(named) && path_exists(renamed)) {
        return FAIL(err, "%s names %s, but %s is there too; correct %s", header->name, name,
                    renamed, path_last(key));
    }
    *path = path_exists(renamed) ? renamed : named;
    *path = name[0] != '\0' ? *path : NULL;
    return true;
}

static bool add_samples(const Settings *header, Track *track, ArrayLayout layout, size_t *count,
                        Error *err) {
    const char *path;
    if (!find_member(header, "Common Infos/DataFile", &path, err)) {
        return false;
    }
    OWNED_INPUT Input *data = path != NULL ? input_open(path, NULL, err) : NULL;
    if (data == NULL) {
        return path == NULL && FAIL(err, "%s names no DataFile", header->name);
    }
    const double points = settings_number(header, "Common Infos/DataPoints");
    const size_t row_size = size_max(1, layout.channel_count * layout.element.size);
    const bool promised =
        points >= 1 && (layout.planar || points * (double)row_size > (double)data->size);
    if (layout.planar && !promised && (size_t)data->size % row_size != 0) {
        return FAIL_IN(data, err,
                       "it is cut short, and without DataPoints its channels cannot be told apart");
    }
    track->store = array_store_new(layout);
    *count =
        array_store_add(track->store, data, 0, promised ? rows_from_number(points) : ROWS_TO_END);
    return true;
}

/* A marker is TYPE,DESCRIPTION,POSITION,SIZE. Ends the stretch before one that starts a segment. */
static void add_marker(Recording *recording, const char *entry, size_t row_count) {
    Store *store = recording->tracks[0].store;
    const double rate = recording->tracks[0].stored.rate;
    const char *type = text_of(entry, 0);
    const char *description = text_of(entry, 1);
    const double row = slice_number(value_part(entry, ",", 2)) - 1;
    const double size = slice_number(value_part(entry, ",", 3));
    if (isnan(row)) {
        input_warn(recording->reader.input, "some markers have no position, and are left out");
        return;
    }
    if (strcasecmp(type, "New Segment") == 0) {
        if (row <= 0) {
            return;
        }
        if (row > (double)store->row_count && row < (double)row_count) {
            store_add_stretch(store, (size_t)row - store->row_count,
                              (double)store->row_count / rate, false);
        }
    }
    const char *label = description[0] != '\0' ? description : type;
    events_add(&recording->events, (Event){.clock = 1,
                                           .time = row / rate,
                                           .label = cell_of_text(label),
                                           .duration = size > 1 ? size / rate : 0,
                                           .source = type});
}

static bool add_markers(Recording *recording, const Settings *header, size_t row_count,
                        Error *err) {
    static const char prefix[] = "marker infos/mk";
    const char *path;
    if (!find_member(header, "Common Infos/MarkerFile", &path, err)) {
        return false;
    }
    recording->has_events = path != NULL && path_exists(path);
    if (!recording->has_events) {
        if (path != NULL) {
            input_warn(recording->reader.input, "its markers, %s, are missing", path);
        }
        return true;
    }
    OWNED_INPUT Input *input = input_open(path, NULL, err);
    OWNED_BY(settings_free) Settings markers = {0};
    if (input == NULL || !settings_read(&markers, input, err)) {
        return false;
    }
    for (size_t i = 0; i < markers.keys.count; i++) {
        if (strncmp(markers.keys.entries[i].key, prefix, strlen(prefix)) == 0) {
            add_marker(recording, markers.values[i], row_count);
        }
    }
    return true;
}

static bool open_brainvision(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    OWNED_BY(settings_free) Settings header = {0};
    ArrayLayout layout;
    double microseconds;
    if (!header_check_named(reader->input, err) || !settings_read(&header, reader->input, err) ||
        !read_layout(&header, &layout, err) ||
        !settings_positive(&header, "Common Infos/SamplingInterval", &microseconds, err)) {
        return false;
    }
    const double rate = 1e6 / microseconds;
    Track *track = recording_add_track(recording, rate, element_sample_type(layout.element));
    size_t count = 0;
    if (!add_channels(&header, track, layout.channel_count, err) ||
        !add_samples(&header, track, layout, &count, err) ||
        !add_markers(recording, &header, count, err)) {
        return false;
    }
    const size_t placed = track->store->row_count;
    store_add_stretch(track->store, count - placed, (double)placed / rate, false);
    return recording_start(recording, err);
}

/* The first line varies with the writer, as in "Brain Vision V-Amp Data Header File". */
static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    enum { TITLE_BYTES = 64 };
    (void)options;
    size = size_min(size, TITLE_BYTES);
    return field_contains(head, size, "Vision ") && field_contains(head, size, " Header File");
}

static const char *header_of(const char *member) {
    return path_with_extension(member, "vhdr");
}

const Format brainvision_format = {
    .name = "BrainVision",
    .recognise = recognise,
    .size = sizeof(Recording),
    .open = open_brainvision,
    .files = "*.vhdr",
    .members = "*.@(eeg|dat|seg|avg|vmrk)",
    .header_of = header_of,
};
