/* SpikeGLX: one .bin file, or a folder with all the streams, authenticators and triggers of a run.
 */
#include "base/path.h"
#include "formats/array_store.h"
#include "formats/fields.h"
#include "formats/members.h"
#include "formats/spikeglx/lines.h"

#include <regex.h>

typedef struct {
    Lines lines;
    bool is_probe;
    size_t first_sample; /* of its latest file */
    size_t end_sample;   /* just after its last row */
} Device;

typedef struct {
    Recording recording;
    Device *devices; /* one for each track */
} SpikeGlx;

/* The parts of RUN_g0_t0.STREAM.meta. */
typedef struct {
    const char *run;
    const char *stream;
} FileName;

static FileName split_name(const char *path) {
    static const char *const patterns[] = {"^(.*)_g[0-9]+_t[0-9]+\\.(.+)\\.[^.]*$",
                                           "^([^.]*)\\.(.+)\\.[^.]*$"};
    const char *name = path_last(path);
    FileName parts = {intern(name), intern("signal")};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(patterns) && !found; i++) {
        regex_t pattern;
        regmatch_t at[3];
        if (regcomp(&pattern, patterns[i], REG_EXTENDED) != 0) {
            memory_exhausted();
        }
        found = regexec(&pattern, name, COUNT_OF(at), at, 0) == 0;
        regfree(&pattern);
        if (found) {
            parts =
                (FileName){intern_bytes(name, (size_t)at[1].rm_eo),
                           intern_bytes(name + at[2].rm_so, (size_t)(at[2].rm_eo - at[2].rm_so))};
        }
    }
    return parts;
}

static bool same_channels(const Signal *a, const Signal *b) {
    bool same = a->rate == b->rate && a->channel_count == b->channel_count;
    for (size_t i = 0; same && i < a->channel_count; i++) {
        same = a->channels[i].name == b->channels[i].name &&
               a->channels[i].gain == b->channels[i].gain;
    }
    return same;
}

/* Finds the track of this stream, or adds it. */
static size_t track_of(SpikeGlx *self, const char *stream, const Meta *meta) {
    Recording *recording = &self->recording;
    size_t index = 0;
    while (index < recording->track_count && recording->tracks[index].name != stream) {
        index++;
    }
    if (index == recording->track_count) {
        Track *track = recording_add_track(recording, meta->track.stored.rate, SAMPLE_INT16);
        track->name = stream;
        track->stored = signal_copy(&meta->track.stored);
        track->store = array_store_of_int16(track);
        RESIZE(self->devices, index + 1);
        self->devices[index] =
            (Device){.lines = {.word_count = meta->word_count, .sync = meta->sync},
                     .is_probe = meta->is_probe};
    }
    return index;
}

/* Triggers can overlap, and the samples that two files share go out once. */
static bool add_file(SpikeGlx *self, const char *path, Error *err) {
    OWNED_BY(meta_free) Meta meta = {0};
    OWNED_INPUT Input *samples = meta_read(&meta, path, err)
                                     ? input_open(path_with_extension(path, "bin"), NULL, err)
                                     : NULL;
    if (samples == NULL) {
        return false;
    }
    const size_t index = track_of(self, split_name(path).stream, &meta);
    Track *track = &self->recording.tracks[index];
    Device *device = &self->devices[index];
    if (!same_channels(&track->stored, &meta.track.stored) ||
        (track->store->row_count > 0 && meta.first_sample <= device->first_sample)) {
        return FAIL(err, "%s does not follow on from the other %s files; name the one to read",
                    path, track->name);
    }
    const size_t row_size = signal_row_size(&track->stored);
    const size_t first = size_max(meta.first_sample, device->end_sample);
    const size_t shared = first - meta.first_sample;
    const bool cut = meta.row_count > size_max(shared, (size_t)samples->size / row_size);
    const size_t count = array_store_add(track->store, samples, (off_t)(shared * row_size),
                                         cut ? meta.row_count - shared : ROWS_TO_END);
    store_place(track->store, track->stored.rate, count, (double)first / track->stored.rate);
    device->first_sample = meta.first_sample;
    device->end_sample = first + count;
    return true;
}

static bool add_folder(SpikeGlx *self, const char *folder, Error *err) {
    OWNED_BY(names_free) Names paths = {0};
    if (!members_list(folder, "*.meta", &paths, err)) {
        return false;
    }
    for (size_t i = 1; i < paths.count; i++) {
        if (split_name(paths.items[i]).run != split_name(paths.items[0]).run) {
            return FAIL(err,
                        "%s holds several runs, as %s and %s; name one, or several with --concat",
                        folder, path_last(paths.items[0]), path_last(paths.items[i]));
        }
    }
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (!path_exists(path_with_extension(path, "bin"))) {
            input_warn(self->recording.reader.input, "the samples of %s are missing",
                       path_last(path));
        } else if (!add_file(self, path, err)) {
            return false;
        }
    }
    return true;
}

/* The task's codes come in by the card or box, so they are kept whichever signals are chosen. */
static bool is_searched(const SpikeGlx *self, size_t index) {
    const Recording *recording = &self->recording;
    return !self->devices[index].is_probe ||
           track_count_wanted(&recording->tracks[index], &recording->reader.options.channels) > 0;
}

/* The two bands of a probe, imec0.ap and imec0.lf, are taken on one clock. */
static bool share_clock(const Track *a, const Track *b) {
    return strncmp(a->name, b->name, strcspn(a->name, ".") + 1) == 0;
}

static bool move_to_main_clock(SpikeGlx *self, Error *err) {
    Recording *recording = &self->recording;
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        if (!is_searched(self, i) || share_clock(track, recording->main)) {
            continue;
        }
        TimeMap map;
        Lines *main = &self->devices[recording->main - recording->tracks].lines;
        if (!lines_find_clock(&self->devices[i].lines, main, &map, err)) {
            return false;
        }
        if (map.slope > 0) {
            track_retime(track, map);
        } else {
            input_warn(recording->reader.input,
                       "%s has no sync pulses in common with %s, and keeps its own clock",
                       track->name, recording->main->name);
        }
    }
    return true;
}

static bool find_events(Recording *recording, double before, Error *err) {
    SpikeGlx *self = (SpikeGlx *)recording;
    for (size_t i = 0; i < recording->track_count; i++) {
        if (!lines_find_events(&self->devices[i].lines, recording, before, err)) {
            return false;
        }
    }
    return true;
}

static void release(Recording *recording) {
    SpikeGlx *self = (SpikeGlx *)recording;
    for (size_t i = 0; i < recording->track_count; i++) {
        lines_free(&self->devices[i].lines);
    }
    free(self->devices);
}

static bool open_spikeglx(Reader *reader, const char *address, Error *err) {
    SpikeGlx *self = (SpikeGlx *)reader;
    Recording *recording = recording_init(reader);
    recording->release = release;
    if (!header_check_named(reader->input, err) ||
        !(path_is_folder(address) ? add_folder(self, address, err)
                                  : add_file(self, reader->input->name, err)) ||
        !recording_choose(recording, err)) {
        return false;
    }
    for (size_t i = 0; i < recording->track_count; i++) {
        Lines *lines = &self->devices[i].lines;
        lines->track = &recording->tracks[i];
        lines->word_count = is_searched(self, i) ? lines->word_count : 0;
        recording->has_events |= lines->word_count > 0;
    }
    recording->events_in_samples = recording->has_events;
    recording->find_events = reader->options.selection.outline ? NULL : find_events;
    return move_to_main_clock(self, err) && recording_start(recording, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    return field_contains(head, size, "\nnSavedChans=");
}

static const char *header_of(const char *member) {
    return path_with_extension(member, "meta");
}

const Format spikeglx_format = {
    .name = "SpikeGLX",
    .recognise = recognise,
    .size = sizeof(SpikeGlx),
    .open = open_spikeglx,
    .files = "*.meta",
    .members = "*.bin",
    .header_of = header_of,
};
