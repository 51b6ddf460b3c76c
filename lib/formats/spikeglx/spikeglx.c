/* SpikeGLX: one .bin file, or a folder with all the streams, gates and triggers of a run. */
#include "base/path.h"
#include "formats/array_store.h"
#include "formats/fields.h"
#include "formats/members.h"
#include "formats/spikeglx/lines.h"

#include <regex.h>

typedef struct {
    DigitalLines lines;
    bool is_probe;
    /* Of its latest file. */
    const char *gate;
    size_t first_sample;
    size_t end_sample; /* just after its last row */
    double run_start;
} SpikeGlxDevice;

typedef struct {
    Recording recording;
    SpikeGlxDevice *devices; /* one for each track */
    Dictionary triggers;     /* such as _g0_t0, whose files are on one clock in every stream */
    int64_t *clocks;         /* of each of those */
    int64_t last_clock;
} SpikeGlx;

/* The parts of RUN_g0_t0.STREAM.meta. */
typedef struct {
    const char *run;
    const char *trigger; /* _g0_t0 */
    const char *gate;    /* _g0 */
    const char *stream;
} FileName;

static const char *matched(const char *text, regmatch_t at) {
    return intern_bytes(text + at.rm_so, (size_t)(at.rm_eo - at.rm_so));
}

static FileName split_name(const char *path) {
    static const char *const patterns[] = {"^(.*)((_g[0-9]+)_t[0-9]+)\\.(.+)\\.[^.]*$",
                                           "^([^.]*)(())\\.(.+)\\.[^.]*$"};
    const char *name = path_last(path);
    FileName parts = {intern(name), intern(""), intern(""), intern("signal")};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(patterns) && !found; i++) {
        regex_t pattern;
        regmatch_t at[5];
        if (regcomp(&pattern, patterns[i], REG_EXTENDED) != 0) {
            memory_exhausted();
        }
        found = regexec(&pattern, name, COUNT_OF(at), at, 0) == 0;
        regfree(&pattern);
        if (found) {
            parts = (FileName){matched(name, at[1]), matched(name, at[2]), matched(name, at[3]),
                               matched(name, at[4])};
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

/* Finds the track of this stream, or adds it, still without channels. */
static size_t track_of(SpikeGlx *self, const char *stream) {
    Recording *recording = &self->recording;
    size_t index = 0;
    while (index < recording->track_count && recording->tracks[index].name != stream) {
        index++;
    }
    if (index == recording->track_count) {
        recording_add_track(recording, NAN, SAMPLE_INT16)->name = stream;
        RESIZE(self->devices, index + 1);
        self->devices[index] = (SpikeGlxDevice){0};
    }
    return index;
}

static void describe_track(Track *track, SpikeGlxDevice *device, const Meta *meta) {
    const Signal *signal = &meta->track.stored;
    track->stored.rate = signal->rate;
    for (size_t i = 0; i < signal->channel_count; i++) {
        track_add_channel(track, signal->channels[i]);
    }
    track->store = array_store_of_int16(track);
    *device = (SpikeGlxDevice){.lines = {.word_count = meta->word_count, .sync = meta->sync},
                               .is_probe = meta->is_probe,
                               .run_start = NAN};
}

/* A run that was stopped can be continued under its name, and then counts from 0 again. The gates
 * of one run never overlap, and its files agree on when it began. */
static bool starts_again(const SpikeGlxDevice *device, const Meta *meta, const char *gate) {
    static const double most_delay = 60; /* seconds, from a trigger to the making of its file */
    return fabs(meta->run_start - device->run_start) > most_delay ||
           (gate != device->gate && meta->first_sample < device->end_sample);
}

static int64_t clock_of(SpikeGlx *self, size_t index, const Meta *meta, FileName name) {
    const Store *store = self->recording.tracks[index].store;
    const bool again = starts_again(&self->devices[index], meta, name.gate);
    const size_t known = self->triggers.count;
    const size_t trigger = dictionary_add(&self->triggers, name.trigger, strlen(name.trigger));
    if (trigger == known) {
        RESIZE(self->clocks, known + 1);
        self->clocks[trigger] = self->last_clock + again;
    }
    const int64_t least = store_last_clock(store) + again;
    const int64_t clock = self->clocks[trigger] > least ? self->clocks[trigger] : least;
    self->last_clock = clock > self->last_clock ? clock : self->last_clock;
    return clock;
}

/* Triggers can overlap, and the samples that two files share go out once. */
static void add_rows(Track *track, SpikeGlxDevice *device, const Meta *meta, const Input *samples,
                     int64_t clock) {
    Store *store = track->store;
    const bool same_clock = clock == store_last_clock(store);
    const size_t row_size = signal_row_size(&track->stored);
    const size_t first = size_max(meta->first_sample, same_clock ? device->end_sample : 0);
    const size_t shared = first - meta->first_sample;
    const bool cut = meta->row_count > size_max(shared, (size_t)samples->size / row_size);
    const size_t count = array_store_add(store, samples, (off_t)(shared * row_size),
                                         cut ? meta->row_count - shared : ROWS_TO_END);
    const double origin = (double)first / track->stored.rate;
    if (same_clock) {
        store_place(store, track->stored.rate, count, origin);
    } else {
        store_add_on_clock(store, count, (Mark){clock, origin});
    }
    device->first_sample = meta->first_sample;
    device->end_sample = first + count;
    device->run_start = meta->run_start;
}

static bool read_file(SpikeGlx *self, size_t index, const char *path, FileName name, Error *err) {
    OWNED_BY(meta_free) Meta meta = {0};
    OWNED_INPUT Input *samples = meta_read(&meta, path, err)
                                     ? input_open(path_with_extension(path, "bin"), NULL, err)
                                     : NULL;
    if (samples == NULL) {
        return false;
    }
    Track *track = &self->recording.tracks[index];
    SpikeGlxDevice *device = &self->devices[index];
    if (track->store == NULL) {
        describe_track(track, device, &meta);
    }
    if (meta.byte_count == (size_t)samples->size &&
        meta.byte_count % signal_row_size(&meta.track.stored) != 0) {
        return FAIL_IN(
            samples, err,
            "it is whole, and yet not the size of rows of %zu channels, as nSavedChans says",
            meta.track.stored.channel_count);
    }
    const int64_t clock = clock_of(self, index, &meta, name);
    const bool goes_on = track->store->row_count > 0 && clock == store_last_clock(track->store);
    if (!same_channels(&track->stored, &meta.track.stored) ||
        (goes_on && meta.first_sample <= device->first_sample)) {
        return FAIL(err, "%s does not follow on from the other %s files; name the one to read",
                    path, track->name);
    }
    add_rows(track, device, &meta, samples, clock);
    device->gate = name.gate;
    return true;
}

static void add_file(SpikeGlx *self, const char *path) {
    const FileName name = split_name(path);
    const size_t index = track_of(self, name.stream);
    Track *track = &self->recording.tracks[index];
    Error damage;
    if (track->damage == NULL && !read_file(self, index, path, name, &damage)) {
        track_note_damage(track, &damage);
    }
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
        } else {
            add_file(self, path);
        }
    }
    return true;
}

/* The task's codes come in by the card or box, so they are kept whichever signals are chosen. */
static bool is_searched(const SpikeGlx *self, size_t index) {
    const Recording *recording = &self->recording;
    const Track *track = &recording->tracks[index];
    return track->damage == NULL &&
           (!self->devices[index].is_probe ||
            track_count_wanted(track, &recording->reader.options.channels) > 0);
}

/* The two bands of a probe, imec0.ap and imec0.lf, are taken on one clock. */
static bool share_clock(const Track *a, const Track *b) {
    return strncmp(a->name, b->name, strcspn(a->name, ".") + 1) == 0;
}

static bool move_to_main_clock(SpikeGlx *self, size_t index, Error *err) {
    Recording *recording = &self->recording;
    Track *track = &recording->tracks[index];
    DigitalLines *main = &self->devices[recording->main - recording->tracks].lines;
    const size_t count = (size_t)store_last_clock(track->store);
    OWNED TimeMap *maps = NEW(TimeMap, count);
    for (size_t i = 0; i < count; i++) {
        if (!lines_find_clock(&self->devices[index].lines, main, (int64_t)i + 1, &maps[i], err)) {
            return false;
        }
        if (!(maps[i].slope > 0) && is_searched(self, index)) {
            input_warn(recording->reader.input,
                       "%s has no sync pulses in common with %s, and keeps its own clock",
                       track->name, recording->main->name);
        }
        maps[i] = maps[i].slope > 0 ? maps[i] : SAME_TIME;
    }
    track_retime(track, maps, count);
    return true;
}

static bool find_events(Recording *recording, Mark before, Error *err) {
    SpikeGlx *self = (SpikeGlx *)recording;
    for (size_t i = 0; i < recording->track_count; i++) {
        DigitalLines *lines = &self->devices[i].lines;
        if (lines->word_count > 0 && !lines_find_events(lines, recording, before, err)) {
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
    dictionary_free(&self->triggers);
    free(self->clocks);
}

static bool open_spikeglx(Reader *reader, const char *address, Error *err) {
    SpikeGlx *self = (SpikeGlx *)reader;
    Recording *recording = recording_init(reader);
    recording->release = release;
    self->last_clock = 1;
    if (!header_check_named(reader->input, err)) {
        return false;
    }
    if (!path_is_folder(address)) {
        add_file(self, reader->input->name);
    } else if (!add_folder(self, address, err)) {
        return false;
    }
    if (!recording_choose(recording, err)) {
        return false;
    }
    for (size_t i = 0; i < recording->track_count; i++) {
        DigitalLines *lines = &self->devices[i].lines;
        lines->track = &recording->tracks[i];
        lines->word_count = is_searched(self, i) ? lines->word_count : 0;
        recording->has_events |= lines->word_count > 0;
    }
    catalogue_cover(&reader->catalogue, self->last_clock, (Interval){INFINITY, -INFINITY});
    recording->events_in_samples = recording->has_events;
    recording->find_events = reader->options.selection.outline ? NULL : find_events;
    for (size_t i = 0; i < recording->track_count; i++) {
        if (recording->tracks[i].damage == NULL &&
            !share_clock(&recording->tracks[i], recording->main) &&
            !move_to_main_clock(self, i, err)) {
            return false;
        }
    }
    return recording_start(recording, err);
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
