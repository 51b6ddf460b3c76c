/* NWB 2: its time series and its tables. Nothing is read of the subject. */
#include "base/path.h"
#include "formats/nwb/series.h"
#include "formats/nwb/tables.h"

/* The paths of groups. */
typedef struct {
    Names series;
    Names tables;
} Contents;

static void contents_free(Contents *contents) {
    names_free(&contents->series);
    names_free(&contents->tables);
}

static herr_t note_link(hid_t file, const char *path, const H5L_info_t *link, void *context) {
    (void)file;
    (void)link;
    Contents *contents = context;
    const char *last = path_last(path);
    const char *group = last != path ? intern_bytes(path, (size_t)(last - 1 - path)) : NULL;
    if (group != NULL && strcmp(last, "data") == 0 && strstr(path, "stimulus/templates/") != path) {
        names_add(&contents->series, group);
    } else if (group != NULL && strcmp(last, "id") == 0) {
        names_add(&contents->tables, group);
    }
    return 0;
}

static int compare_naturally(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static bool read_contents(Recording *recording, hid_t file, Error *err) {
    OWNED_BY(contents_free) Contents contents = {0};
    if (hdf5.H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note_link, &contents) < 0) {
        return FAIL(err, "its groups are damaged");
    }
    if (contents.series.count > 0) {
        qsort(contents.series.items, contents.series.count, sizeof *contents.series.items,
              compare_naturally);
    }
    const bool exported =
        strcmp(attribute_text(file, "general/source_script", "file_name"), "pipeline.sh") == 0;
    nwb_add_series(recording, file, &contents.series, exported);
    if (!nwb_add_tables(recording, file, &contents.tables, exported, err)) {
        return false;
    }
    return recording->track_count > 0 || recording->table_count > 0 || recording->has_events ||
           recording->spikes.count > 0 ||
           FAIL(err, "it has no signal, table or spikes that can be read");
}

static bool read_file(Recording *recording, const char *path, Error *err) {
    /* The file stays open for as long as one of its datasets does. */
    HDF5_OWNED hid_t file = hdf5.H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file < 0) {
        return FAIL(err, "it is damaged or cut short, or another program has it open for writing");
    }
    if (strcmp(attribute_text(file, "/", "neurodata_type"), "NWBFile") != 0) {
        return FAIL(err, "it is HDF5, but not NWB 2");
    }
    return read_contents(recording, file, err);
}

static bool open_nwb(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    const Input *input = reader->input;
    if (!input->reopens) {
        return FAIL_IN(input, err, "NWB cannot come through a pipe; give the file's path");
    }
    if (!hdf5_load(err) ||
        !(read_file(recording, input->name, err) || FAIL_WITHIN(err, "%s", input->name)) ||
        !recording_choose(recording, err)) {
        return false;
    }
    recording_find_event_clocks(recording);
    return recording_start(recording, err);
}

const Format nwb_format = {
    .name = "NWB",
    .signature = "\x89HDF\r\n",
    .size = sizeof(Recording),
    .open = open_nwb,
    .files = "*.nwb",
    .extension = "nwb",
    .write = nwb_write,
    .needs_file = true,
    .with_others = true,
};
