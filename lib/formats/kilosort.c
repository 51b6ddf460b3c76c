/* The folder that Kilosort writes and Phy curates: params.py, and an array of each spike's sample
 * and of its cluster. */
#include "base/path.h"
#include "formats/fields.h"
#include "formats/members.h"
#include "formats/numpy/array.h"
#include "formats/recording.h"
#include "formats/settings.h"
#include "formats/store.h"

enum { BATCH_ROWS = 1 << 14, MOST_CLUSTERS = 1 << 24 };

typedef struct {
    Reader reader;
    double rate;
    const char *data_path; /* that was sorted */
    Npy samples;
    Npy clusters;
    size_t next_spike;
    size_t noise_count;
    bool *is_noise; /* for each cluster below that count, and then false for the rest */
    Table neurons;
    const Track *track; /* that was sorted, if its recording was given too */
} Sorting;

static void place_on_track(const Sorting *self, double *values, size_t count) {
    const double ratio = self->track->stored.rate / self->rate;
    for (size_t i = 0; i < count; i++) {
        values[i] =
            track_row_time(self->track, fabs(ratio - 1) < 1e-3 ? values[i] : values[i] * ratio)
                .time;
    }
}

/* Into a table without rows. */
static bool read_spikes(Sorting *self, Table *table, Error *err) {
    const size_t count = size_min(self->samples.count - self->next_spike, BATCH_ROWS);
    table_extend(table, count, table->column_count);
    Cell *times = table->columns[0].cells;
    Cell *clusters = table->columns[1].cells;
    if (!npy_read_numbers(&self->samples, self->next_spike, count, times, err) ||
        !npy_read_numbers(&self->clusters, self->next_spike, count, clusters, err)) {
        return false;
    }
    if (self->track != NULL) {
        place_on_track(self, times, count);
    }
    const double per_second = self->track != NULL ? 1 : self->rate;
    const Interval wanted = selection_time(&self->reader.options.selection);
    const double labelled = (double)self->noise_count;
    const bool *is_noise = self->is_noise;
    size_t kept = 0;
    /* Noise comes at random, so it is passed over without a branch. */
    for (size_t i = 0; i < count; i++) {
        const Cell time = times[i] / per_second;
        const Cell cluster = clusters[i];
        if (time >= wanted.from && time < wanted.to && !isnan(cluster)) {
            times[kept] = time;
            clusters[kept] = cluster;
            kept += !is_noise[(int)(cluster >= 0 && cluster < labelled ? cluster : labelled)];
        }
    }
    table->row_count = kept;
    self->next_spike += count;
    self->reader.progress = (double)self->next_spike / (double)self->samples.count;
    return true;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Sorting *self = (Sorting *)reader;
    if (self->neurons.row_count > 0) {
        Stream *neurons = catalogue_find(&reader->catalogue, NEURONS_TABLE);
        table_append(&neurons->table, &self->neurons, 0, self->neurons.row_count);
        table_free(&self->neurons);
        *frame = stream_frame(neurons, FRAME_ROWS);
        return true;
    }
    Stream *spikes = reader->catalogue.streams[0];
    table_drop_rows(&spikes->table, spikes->table.row_count);
    while (spikes->table.row_count == 0 && self->next_spike < self->samples.count) {
        if (!read_spikes(self, &spikes->table, err)) {
            return false;
        }
    }
    *frame = spikes->table.row_count > 0 ? stream_frame(spikes, FRAME_ROWS)
                                         : (Frame){.kind = FRAME_CLOSE};
    return true;
}

/* How well a signal fits: by its rate, then by being named in a path, as imec1 is, and then by
 * being chosen. */
static int likeness(const Sorting *self, const Track *track) {
    if (track->store == NULL || track->damage != NULL ||
        !(fabs(track->stored.rate / self->rate - 1) < 1e-3)) {
        return 0;
    }
    const char *name = track_own_name(track);
    const char *device = intern_bytes(name, strcspn(name, "."));
    const bool named =
        strstr(self->data_path, device) != NULL || strstr(self->reader.name, device) != NULL;
    return 1 + 2 * named + !track->left_out;
}

/* The samples are counted from the start of a file, whereas a recording's clock started earlier,
 * and ran on through its pauses. */
static bool take_clock(Reader *reader, const Reader *source, Error *err) {
    Sorting *self = (Sorting *)reader;
    const Recording *recording = recording_of(source);
    if (recording == NULL || recording->main == NULL || recording->main->store == NULL) {
        return true;
    }
    self->track = recording->main;
    int best = 0;
    bool tied = false;
    for (size_t i = 0; i < recording->track_count; i++) {
        const int own = likeness(self, &recording->tracks[i]);
        tied = own == best ? own > 0 : tied && own < best;
        self->track = own > best ? &recording->tracks[i] : self->track;
        best = own > best ? own : best;
    }
    return !tied ||
           FAIL(err, "%s could be the sorting of several signals of %s; choose one with --stream",
                reader->name, source->name);
}

/* Phy's labels, or without those, Kilosort's own. */
static bool read_labels(Sorting *self, Error *err) {
    const char *params = self->reader.input->name;
    const char *path = path_beside(params, "cluster_group.tsv");
    path = path_exists(path) ? path : path_beside(params, "cluster_KSLabel.tsv");
    Table *table = &self->neurons;
    self->is_noise = NEW(bool, 1);
    if (!path_exists(path)) {
        return true;
    }
    if (!table_file_read(path, table, err)) {
        return false;
    }
    if (table->column_count != 2) {
        return FAIL(err, "%s should have two columns, of clusters and their labels", path);
    }
    table->columns[0].name = intern("neuron");
    table->columns[1].name = intern("group");
    for (size_t row = 0; row < table->row_count; row++) {
        self->noise_count =
            size_max(self->noise_count,
                     1 + size_min(rows_from_number(table->columns[0].cells[row]), MOST_CLUSTERS));
    }
    free(self->is_noise);
    self->is_noise = NEW(bool, self->noise_count + 1);
    for (size_t row = 0; row < table->row_count; row++) {
        const Cell cluster = table->columns[0].cells[row];
        if (cluster >= 0 && cluster < MOST_CLUSTERS) {
            self->is_noise[(size_t)cluster] =
                cell_equal(table->columns[1].cells[row], cell_label("noise"));
        }
    }
    table_add_columns_of(&catalogue_add_table(&self->reader.catalogue, NEURONS_TABLE)->table,
                         table);
    return true;
}

/* Until Phy has saved, a spike's cluster is its template. */
static bool open_arrays(Sorting *self, Error *err) {
    const Input *params = self->reader.input;
    const char *clusters = path_beside(params->name, "spike_clusters.npy");
    clusters = path_exists(clusters) ? clusters : path_beside(params->name, "spike_templates.npy");
    if (!npy_open(&self->samples, path_beside(params->name, "spike_times.npy"), err) ||
        !npy_open(&self->clusters, clusters, err)) {
        return false;
    }
    if (self->samples.input == NULL || self->clusters.input == NULL) {
        return FAIL_IN(params, err, "it needs spike_times.npy and spike_clusters.npy beside it");
    }
    const size_t count = self->samples.count;
    return (count == self->clusters.count && count == self->samples.shape[0]) ||
           FAIL_IN(params, err,
                   "spike_times.npy promises %zu spikes and holds %zu, and %s holds %zu",
                   self->samples.shape[0], count, path_last(clusters), self->clusters.count);
}

static void release(Reader *reader) {
    Sorting *self = (Sorting *)reader;
    npy_close(&self->samples);
    npy_close(&self->clusters);
    table_free(&self->neurons);
    free(self->is_noise);
}

static bool open_sorting(Reader *reader, const char *address, Error *err) {
    (void)address;
    Sorting *self = (Sorting *)reader;
    reader->next = next;
    reader->release = release;
    reader->take_clock = take_clock;
    Stream *spikes = catalogue_add_table(&reader->catalogue, SPIKES_TABLE);
    spikes_start_table(&spikes->table, false);
    reader->opening.main = spikes->name;
    OWNED_BY(settings_free) Settings params = {0};
    if (!header_check_named(reader->input, err) || !settings_read(&params, reader->input, err) ||
        !settings_positive(&params, "sample_rate", &self->rate, err)) {
        return false;
    }
    self->data_path = intern(settings_text(&params, "dat_path"));
    return open_arrays(self, err) && read_labels(self, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    return (field_contains(head, size, "n_channels_dat =") ||
            field_contains(head, size, "n_channels_dat=") ||
            field_starts(head, size, "dat_path =") || field_starts(head, size, "sample_rate =")) &&
           field_contains(head, size, "sample_rate");
}

static const char *header_of(const char *member) {
    return path_beside(member, "params.py");
}

const Format kilosort_format = {
    .name = "Kilosort and Phy",
    .recognise = recognise,
    .files = "params.py",
    .is_derived = true,
    .members = "spike_@(times|clusters).npy",
    .header_of = header_of,
    .size = sizeof(Sorting),
    .open = open_sorting,
};
