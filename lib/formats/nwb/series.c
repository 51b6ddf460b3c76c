#include "formats/nwb/series.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "formats/nwb/store.h"
#include "formats/timeline.h"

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
static bool add_channels(Track *track, hid_t file, const NwbDataset *data, Error *err) {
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

/* The rate of the median step, to six figures. Stamps jitter when many steps are far from it. */
static Timeline start_timeline(const double *times, size_t count) {
    enum { ONE_IN = 20 };
    OWNED double *steps = NEW(double, count);
    for (size_t i = 1; i < count; i++) {
        steps[i - 1] = times[i] - times[i - 1];
    }
    const size_t step_count = count - 1;
    qsort(steps, step_count, sizeof *steps, compare_doubles);
    const double median = steps[step_count / 2];
    const bool jittery = steps[step_count / ONE_IN] < median / 2;
    const double period = jittery ? (times[step_count] - times[0]) / (double)step_count : median;
    return timeline_start(strtod(intern_format("%.6g", 1 / period), NULL), jittery);
}

static bool place_by_stamps(Track *track, const NwbDataset *stamps, size_t rows, const Input *input,
                            Error *err) {
    enum { STEP = 1 << 15 };
    OWNED double *times = NEW(double, STEP);
    OWNED_BY(timeline_free) Timeline timeline = {0};
    for (size_t first = 0; first < rows; first += STEP) {
        const size_t count = size_min(STEP, rows - first);
        if (interrupt_requested()) {
            return FAIL(err, "interrupted");
        }
        if (!dataset_read(stamps, SAMPLE_FLOAT64, (Slab){first, count, 0, 1}, times, err)) {
            return false;
        }
        if (first == 0) {
            timeline = start_timeline(times, count);
        }
        if (!isfinite(timeline.rate) || timeline.rate <= 0) {
            return FAIL(err, "%s do not give a rate", stamps->path);
        }
        for (size_t i = 0; i < count; i++) {
            if (!timeline_add(&timeline, 1, times[i], err)) {
                return FAIL_WITHIN(err, "%s", stamps->path);
            }
        }
    }
    timeline_apply(&timeline, track, input);
    return true;
}

static bool place_rows(Track *track, hid_t file, size_t rows, const Input *input, Error *err) {
    OWNED_BY(dataset_close) NwbDataset start = {0};
    OWNED_BY(dataset_close) NwbDataset stamps = {0};
    if (!dataset_open(&start, file, intern_format("%s/starting_time", track->name), err) ||
        !dataset_open(&stamps, file, intern_format("%s/timestamps", track->name), err)) {
        return false;
    }
    if (dataset_is_column(&stamps) && stamps.rows >= rows) {
        return place_by_stamps(track, &stamps, rows, input, err);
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

bool nwb_add_series(Recording *recording, hid_t file, const char *path, Error *err) {
    const Input *input = recording->reader.input;
    OWNED_BY(dataset_close) NwbDataset data = {0};
    if (!dataset_open(&data, file, intern_format("%s/data", path), err)) {
        return false;
    }
    Element element;
    size_t rows = data.rows;
    if (rows == 0 || data.rank < 1 || data.rank > 2 || data.columns == 0 ||
        data.columns > MAX_CHANNELS || !dataset_element(&data, &element)) {
        input_warn(input, "%s is not rows of 1 to %d channels, and is left out", path,
                   MAX_CHANNELS);
        return true;
    }
    Track *track = recording_add_track(recording, NAN, element_sample_type(element));
    track->name = path;
    if (!add_channels(track, file, &data, err)) {
        return false;
    }
    track->store = nwb_store_new(&data, element, input, &rows);
    return place_rows(track, file, rows, input, err);
}
