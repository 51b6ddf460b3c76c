#include "formats/nwb/series.h"

#include "base/limits.h"
#include "base/path.h"
#include "formats/nwb/store.h"
#include "formats/side_by_side.h"
#include "formats/stamp_column.h"

#include <fnmatch.h>

#define ELECTRODES "general/extracellular_ephys/electrodes/"

/* Gives `count` as 0 when there is no such column, or it is longer than any list of channels. */
static bool read_column(hid_t file, const char *path, Cell **cells, size_t *count, Error *err) {
    enum { MOST_ROWS = 1 << 20 };
    OWNED_BY(dataset_close) NwbDataset column = {0};
    if (!dataset_open(&column, file, path, err)) {
        return false;
    }
    *count = dataset_is_column(&column) && column.rows <= MOST_ROWS ? column.rows : 0;
    RESIZE(*cells, *count);
    return *count == 0 || dataset_read_cells(&column, *cells, err);
}

static bool read_electrode_names(hid_t file, Cell **names, size_t *count, Error *err) {
    static const char *const columns[] = {ELECTRODES "channel_name", ELECTRODES "label",
                                          ELECTRODES "id"};
    *count = 0;
    for (size_t i = 0; *count == 0 && i < COUNT_OF(columns); i++) {
        if (!read_column(file, columns[i], names, count, err)) {
            return false;
        }
    }
    return true;
}

/* volts = stored * conversion * channel_conversion + offset */
static bool add_electrodes(Track *track, hid_t file, const NwbDataset *data, Error *err) {
    OWNED Cell *names = NULL;
    OWNED Cell *electrodes = NULL;
    OWNED Cell *factors = NULL;
    size_t name_count;
    size_t electrode_count;
    size_t factor_count;
    if (!read_electrode_names(file, &names, &name_count, err) ||
        !read_column(file, intern_format("%s/electrodes", track->name), &electrodes,
                     &electrode_count, err) ||
        !read_column(file, intern_format("%s/channel_conversion", track->name), &factors,
                     &factor_count, err)) {
        return false;
    }
    if (factor_count > 0 && factor_count != data->columns) {
        return FAIL(err, "%s has %zu channels, and conversions for %zu", track->name, data->columns,
                    factor_count);
    }
    const double conversion = attribute_number(file, data->path, "conversion", 1);
    const double offset = attribute_number(file, data->path, "offset", 0);
    for (size_t i = 0; i < data->columns; i++) {
        const double row = electrode_count == data->columns ? electrodes[i] : NAN;
        const bool named = row >= 0 && row < (double)name_count;
        track_add_channel(track, (Channel){.name = named ? cell_name(names[(size_t)row]) : "",
                                           .unit = "V",
                                           .gain = conversion * (factor_count > 0 ? factors[i] : 1),
                                           .offset = offset});
    }
    return true;
}

/* The channels of any other series are named after it. An export has each name as it was in the
 * description, and tells which were auxiliary. */
static void add_plain_channels(Track *track, hid_t file, const NwbDataset *data, bool exported) {
    static const char *const no_units[] = {"n/a", "n.a.", "na", "unknown", "none", NULL};
    const char *unit = attribute_text(file, data->path, "unit");
    const char *name =
        exported ? attribute_text(file, track->name, "description") : path_last(track->name);
    Channel channel = {
        .unit = name_among(unit, no_units) ? "" : unit,
        .gain = attribute_number(file, data->path, "conversion", 1),
        .offset = attribute_number(file, data->path, "offset", 0),
        .auxiliary =
            exported && (unit_is_voltage(unit) ||
                         strcmp(attribute_text(file, track->name, "comments"), "auxiliary") == 0)};
    for (size_t i = 0; i < data->columns; i++) {
        channel.name = data->columns > 1 ? intern_format("%s_%zu", name, i + 1) : name;
        track_add_typed_channel(track, channel, exported ? "" : "TimeSeries");
    }
}

static bool read_stamps(const void *dataset, size_t first, size_t count, double *stamps,
                        Error *err) {
    return dataset_read(dataset, SAMPLE_FLOAT64, (Slab){first, count, 0, 1}, stamps, err);
}

static bool place_rows(Track *track, hid_t file, size_t rows, const Input *input, Error *err) {
    OWNED_BY(dataset_close) NwbDataset start = {0};
    OWNED_BY(dataset_close) NwbDataset stamps = {0};
    if (!dataset_open(&start, file, intern_format("%s/starting_time", track->name), err) ||
        !dataset_open(&stamps, file, intern_format("%s/timestamps", track->name), err)) {
        return false;
    }
    if (dataset_is_column(&stamps) && stamps.rows >= rows) {
        const bool single =
            stamps.kind == H5T_FLOAT && hdf5.H5Tget_size(stamps.type) == sizeof(float);
        const StampColumn column = {stamps.path, rows, single, &stamps, read_stamps};
        return stamp_column_place(&column, track, input, err);
    }
    double origin = NAN;
    if (dataset_is_column(&start) &&
        !dataset_read(&start, SAMPLE_FLOAT64, (Slab){0, 1, 0, 1}, &origin, err)) {
        return false;
    }
    track->stored.rate = attribute_number(file, start.path, "rate", NAN);
    store_add_stretch(track->store, rows, origin, false);
    return (isfinite(origin + track->stored.rate) && track->stored.rate > 0) ||
           FAIL(err, "%s has neither a starting_time and rate, nor a time stamp for each row",
                track->name);
}

typedef struct {
    Recording *recording;
    hid_t file;
    bool exported;
    size_t electrical_count; /* of the tracks, which come first */
} SeriesReader;

static bool read_track(const SeriesReader *reader, Track *track, bool electrical, Error *err) {
    const Input *input = reader->recording->reader.input;
    OWNED_BY(dataset_close) NwbDataset data = {0};
    if (!dataset_open(&data, reader->file, intern_format("%s/data", track->name), err)) {
        return false;
    }
    Element element;
    size_t rows = data.rows;
    if (rows == 0 || data.rank < 1 || data.rank > 2 || data.columns == 0 ||
        data.columns > MAX_CHANNELS || !dataset_element(&data, &element)) {
        track->left_out = true;
        return FAIL(err, "%s is not rows of 1 to %d channels", track->name, MAX_CHANNELS);
    }
    track->stored.type = element_sample_type(element);
    if (!electrical) {
        add_plain_channels(track, reader->file, &data, reader->exported);
    } else if (!add_electrodes(track, reader->file, &data, err)) {
        return false;
    }
    track->store = nwb_store_new(&data, element, input, &rows);
    return place_rows(track, reader->file, rows, input, err);
}

static bool check_plain_track(const SeriesReader *reader, const Track *track, Error *err) {
    enum { LEAST_ROWS_A_STRETCH = 8 };
    const Store *store = track->store;
    if (!reader->exported && store->stretch_count > 1 + store->row_count / LEAST_ROWS_A_STRETCH) {
        return FAIL(err, "%s is not evenly sampled", track->name);
    }
    const Channel *channel = track->stored.channels;
    if (!rate_is_possible(track->stored.rate) || !isfinite(channel->gain + channel->offset)) {
        return FAIL(err, "%s has an impossible rate or conversion", track->name);
    }
    return reader->recording->track_count < MAX_STREAMS / 2 ||
           FAIL(err, "%s comes after the limit of %d signals", track->name, MAX_STREAMS / 2);
}

/* Series of one group that run together are the channels of one signal, as those of two lights are,
 * unless --stream is to choose among them. An export's auxiliary channels rejoin its electrodes. */
static Track *find_companion(const SeriesReader *reader, const Track *track) {
    const Recording *recording = reader->recording;
    if (!reader->exported && recording->reader.options.selection.streams.count > 0) {
        return NULL;
    }
    for (size_t i = reader->exported ? 0 : reader->electrical_count; i < recording->track_count;
         i++) {
        Track *other = &recording->tracks[i];
        if (other->damage == NULL && path_beside(other->name, "") == path_beside(track->name, "") &&
            tracks_run_together(other, track) &&
            other->stored.channel_count + track->stored.channel_count <= MAX_CHANNELS) {
            return other;
        }
    }
    return NULL;
}

/* The loss of an electrical series is an error if it is wanted. Any other is only warned of. */
static void add_series(const SeriesReader *reader, const char *path, bool electrical) {
    const Input *input = reader->recording->reader.input;
    Track track = {.name = path, .stored.rate = NAN};
    Error damage;
    const bool sound = read_track(reader, &track, electrical, &damage) &&
                       (electrical || check_plain_track(reader, &track, &damage));
    if (!sound && (!electrical || track.left_out)) {
        input_warn(input, "%s, so it is left out", damage.text);
        store_free(track.store);
        track_free(&track);
        return;
    }
    if (!sound) {
        error_set_place(&damage, "%s", input->name);
        track_note_damage(&track, &damage);
    }
    Track *companion = electrical ? NULL : find_companion(reader, &track);
    if (companion != NULL) {
        track_join(companion, &track);
    } else {
        *recording_add_track(reader->recording, NAN, track.stored.type) = track;
    }
}

/* Each stamp is an event, whose label is the value at it. */
static bool add_events(const SeriesReader *reader, const char *path, Error *err) {
    OWNED Cell *times = NULL;
    OWNED Cell *labels = NULL;
    size_t count;
    size_t label_count;
    if (!read_column(reader->file, intern_format("%s/timestamps", path), &times, &count, err) ||
        !read_column(reader->file, intern_format("%s/data", path), &labels, &label_count, err)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        events_add(&reader->recording->events,
                   (Event){.clock = 1,
                           .time = times[i],
                           .label = i < label_count ? labels[i] : CELL_MISSING,
                           .source = path_last(path)});
    }
    reader->recording->has_events = true;
    return count > 0 || FAIL(err, "%s has no time stamps, or too many for events", path);
}

static bool is_of_type(hid_t file, const char *path, const char *pattern) {
    return fnmatch(pattern, attribute_text(file, path, "neurodata_type"), FNM_EXTMATCH) == 0;
}

/* Sweeps, waveforms, intervals and images are series too, but are no running signal. */
static void add_other(const SeriesReader *reader, const char *path) {
    const Input *input = reader->recording->reader.input;
    Error damage;
    if (is_of_type(reader->file, path, "AnnotationSeries") ||
        is_of_type(reader->file, path_beside(path, "."), "BehavioralEvents")) {
        if (!add_events(reader, path, &damage)) {
            input_warn(input, "%s, so it is left out", damage.text);
        }
    } else if (is_of_type(reader->file, path,
                          "@(*Clamp*|Spike*|Interval*|Index*|Image*|*Photon*|Decomposition*)")) {
        input_warn(input, "its %s are left out",
                   attribute_text(reader->file, path, "neurodata_type"));
    } else if (is_of_type(reader->file, path, "*Series")) {
        add_series(reader, path, false);
    }
}

void nwb_add_series(Recording *recording, hid_t file, const Names *paths, bool exported) {
    SeriesReader reader = {recording, file, exported};
    for (size_t i = 0; i < paths->count; i++) {
        if (is_of_type(file, paths->items[i], "ElectricalSeries")) {
            add_series(&reader, paths->items[i], true);
        }
    }
    reader.electrical_count = recording->track_count;
    for (size_t i = 0; i < paths->count; i++) {
        if (!is_of_type(file, paths->items[i], "ElectricalSeries")) {
            add_other(&reader, paths->items[i]);
        }
    }
}
