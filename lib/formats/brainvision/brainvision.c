/* BrainVision: a text header, a file of markers, and bare samples. */
#include "base/limits.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/array_store.h"
#include "formats/brainvision/markers.h"
#include "formats/fields.h"
#include "formats/members.h"

#include <strings.h>

static bool says(const Settings *header, const char *key, const char *word) {
    return strcasecmp(settings_text(header, key), word) == 0;
}

static bool read_element(const Settings *header, Element *element, Error *err) {
    static const struct {
        const char *name;
        Element element;
    } known[] = {{"INT_16", {2, ELEMENT_SIGNED, false}},
                 {"UINT_16", {2, ELEMENT_UNSIGNED, false}},
                 {"INT_32", {4, ELEMENT_SIGNED, false}},
                 {"IEEE_FLOAT_32", {4, ELEMENT_FLOAT, false}}};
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
static bool add_channels(const Settings *header, const Input *input, Track *track, size_t count,
                         Error *err) {
    for (size_t i = 1; i <= count; i++) {
        const char *entry = settings_text(header, intern_format("Channel Infos/Ch%zu", i));
        if (entry[0] == '\0') {
            return FAIL(err, "%s: Ch%zu under [Channel Infos] is missing", header->name, i);
        }
        const TextPart resolution = value_part(entry, ",", 2);
        const char *unit = brainvision_text(header, entry, 3);
        const Channel channel = {.name = brainvision_text(header, entry, 0),
                                 .unit = unit[0] != '\0' ? unit : "uV",
                                 .gain = resolution.size > 0 ? text_part_number(resolution) : 1};
        track_add_channel(track,
                          isnan(channel.gain) ? channel_of_counts(input, channel.name) : channel);
    }
    return true;
}

/* The V-Amp's own files, .ahdr and .amrk, do not count the last channel of their samples. */
static bool has_hidden_channel(const Settings *header) {
    return member_is_named(header->name, "*.ahdr") ||
           member_is_named(settings_text(header, "Common Infos/MarkerFile"), "*.amrk");
}

/* Renaming a recording's files leaves the old names in its header. `path` is NULL when the header
 * names no such member. */
static bool find_member(const Settings *header, const char *key, const char **path, Error *err) {
    const char *name = brainvision_text(header, settings_text(header, key), 0);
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
    if (!array_check_width(data, layout, rows_from_number(points), err)) {
        return false;
    }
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

static bool read_markers(Recording *recording, const Settings *header, Settings *markers,
                         Error *err) {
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
    return input != NULL && settings_read(markers, input, err);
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
    if (!add_channels(&header, reader->input, track, layout.channel_count, err)) {
        return false;
    }
    if (has_hidden_channel(&header)) {
        track_add_channel(track, (Channel){.name = "", .unit = "", .auxiliary = true});
        track->filler_count = 1;
        layout.channel_count++;
    }
    OWNED_BY(settings_free) Settings markers = {0};
    size_t count = 0;
    if (!add_samples(&header, track, layout, &count, err) ||
        !read_markers(recording, &header, &markers, err)) {
        return false;
    }
    /* Epochs that were cut afterwards may overlap, and are laid end to end. */
    const bool continuous = says(&header, "Common Infos/SegmentationType", "") ||
                            says(&header, "Common Infos/SegmentationType", "NOTSEGMENTED");
    brainvision_apply_markers(recording, &markers, count, continuous);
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
    const char *usual = path_with_extension(member, "vhdr");
    return path_exists(usual) ? usual : path_with_extension(member, "ahdr");
}

const Format brainvision_format = {
    .name = "BrainVision",
    .recognise = recognise,
    .size = sizeof(Recording),
    .open = open_brainvision,
    .files = "*.[av]hdr",
    .members = "*.@(eeg|dat|seg|avg|[av]mrk)",
    .header_of = header_of,
};
