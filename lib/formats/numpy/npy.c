/* A NumPy array: a signal or, if it is structured or has names and no rate, a table. */
#include "base/limits.h"
#include "formats/array_store.h"
#include "formats/column_role.h"
#include "formats/numpy/records.h"
#include "formats/raw.h"
#include "formats/stamps.h"

typedef union {
    Recording samples;
    NpyRecords table;
} NpyReader;

/* Channels lie along the shorter axis, unless the options say how many there are. */
static bool find_channel_axis(const Npy *npy, size_t told, size_t *axis, Error *err) {
    const size_t *shape = npy->shape;
    *axis = told > 0 ? shape[1] == told : shape[1] <= shape[0];
    if (told > 0 && shape[*axis] != told) {
        return FAIL_IN(npy->input, err, "it is %zu by %zu, and so has not %zu channels", shape[0],
                       shape[1], told);
    }
    return (shape[*axis] > 0 && shape[*axis] <= MAX_CHANNELS) ||
           FAIL_IN(npy->input, err, "it has %zu channels, and may have 1 to %d", shape[*axis],
                   MAX_CHANNELS);
}

/* Whether the first column rises by a period a row, and the options do not count it as a channel.
 * Without --rate it must rise exactly evenly, and then gives the rate. */
static bool has_times(const Npy *npy, ReadOptions *options, bool *timed, Error *err) {
    const size_t width = npy->shape[1];
    const size_t told = raw_channel_count(options);
    double times[TELLING_ROWS];
    *timed = npy->rank == 2 && !npy->fortran_order && width > 1 && width <= MAX_COLUMNS &&
             npy->count / width >= TELLING_ROWS && (told == 0 || told == width - 1);
    for (size_t row = 0; *timed && row < TELLING_ROWS; row++) {
        if (!npy_read_numbers(npy, row * width, 1, &times[row], err)) {
            return false;
        }
    }
    if (!*timed || !isnan(options->rate)) {
        *timed = *timed && rises_at_rate(times, options->rate);
        return true;
    }
    const double rate = stamps_estimate(times, TELLING_ROWS).rate;
    *timed = rises_at_rate(times, rate) &&
             steps_near(times, TELLING_ROWS - 1, 1 / rate, 1e-6 / rate) == TELLING_ROWS - 1;
    options->rate = *timed ? rate : NAN;
    return true;
}

/* Without a rate, --columns makes it a table, such as the times of cues. */
static bool start_table(Reader *reader, const Npy *npy, Error *err) {
    const size_t named = reader->options.columns.count;
    const size_t width = npy->rank == 2 ? npy->shape[1] : 1;
    const bool is_list = named == 1 && npy->rank == 2 && npy->shape[0] == 1;
    if (named == 0) {
        return FAIL_USAGE(err,
                          "%s is a bare array; give its --rate if it is a signal, or name its "
                          "--columns if it is a table",
                          reader->name);
    }
    if (named != width && !is_list) {
        return FAIL_IN(reader->input, err, "it has %zu columns, but --columns names %zu", width,
                       named);
    }
    const size_t rows = npy->rank == 0 ? 1 : npy->shape[is_list];
    if (npy->count / named < rows) {
        return FAIL_IN(reader->input, err, "it should have %zu rows, and holds %zu", rows,
                       npy->count / named);
    }
    return npy_start_matrix((NpyRecords *)reader, npy, rows, err);
}

static bool open_npy(Reader *reader, const char *address, Error *err) {
    (void)address;
    const ReadOptions *options = &reader->options;
    Npy npy;
    if (!npy_read_header(&npy, reader->input, err)) {
        return false;
    }
    if (npy.is_text) {
        return FAIL_IN(reader->input, err, "it holds text, and not samples");
    }
    if (npy.fields != NULL) {
        return npy_start_records((NpyRecords *)reader, &npy, err);
    }
    bool timed;
    if (!has_times(&npy, &reader->options, &timed, err)) {
        return false;
    }
    if (timed) {
        npy_start_timed((NpyRecords *)reader, &npy);
        return true;
    }
    if (isnan(options->rate)) {
        return start_table(reader, &npy, err);
    }
    size_t axis = 1;
    npy.shape[1] = npy.rank == 1 ? 1 : npy.shape[1];
    if (!find_channel_axis(&npy, raw_channel_count(options), &axis, err)) {
        return false;
    }
    const ArrayLayout layout = {npy.element, npy.shape[axis], (axis == 1) == npy.fortran_order};
    Recording *recording = recording_init(reader);
    Track *track = raw_add_track(recording, element_sample_type(npy.element),
                                 npy.element.kind != ELEMENT_FLOAT, layout.channel_count);
    track->store = array_store_new(layout);
    const size_t count =
        array_store_add(track->store, reader->input, npy.offset, npy.shape[1 - axis]);
    store_add_stretch(track->store, count, 0, false);
    return recording_start(recording, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    return npy_recognise(head, size);
}

const Format npy_format = {
    .name = "NumPy",
    .recognise = recognise,
    .seeks = true,
    .size = sizeof(NpyReader),
    .open = open_npy,
    .extension = "npy",
    .write = npy_write,
};
