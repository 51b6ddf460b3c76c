/* A NumPy array as a signal, whose rate the options give. */
#include "base/limits.h"
#include "formats/array_store.h"
#include "formats/numpy/timed.h"
#include "formats/raw.h"

typedef union {
    Recording samples;
    TimedNpy table;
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
    if (isnan(options->rate)) {
        return FAIL_USAGE(err, "%s is a bare array; give its --rate", reader->name);
    }
    bool timed;
    if (!npy_has_times(&npy, options, &timed, err)) {
        return false;
    }
    if (timed) {
        npy_start_timed((TimedNpy *)reader, &npy);
        return true;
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
