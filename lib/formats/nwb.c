/* NWB 2: every ElectricalSeries, and the table of trials. Nothing is read of the subject. */
#include "base/limits.h"
#include "formats/fields.h"
#include "formats/members.h"
#include "formats/nwb_series.h"

#define TRIALS "intervals/trials"

static herr_t note_series(hid_t file, const char *path, const H5L_info_t *link, void *found) {
    (void)link;
    const char *last = path_last(path);
    if (last != path && strcmp(last, "data") == 0) {
        const char *group = intern_bytes(path, (size_t)(last - 1 - path));
        if (strcmp(attribute_text(file, group, "neurodata_type"), "ElectricalSeries") == 0) {
            names_add(found, group);
        }
    }
    return 0;
}

static bool add_all_series(Recording *recording, hid_t file, Error *err) {
    OWNED_BY(names_free) Names paths = {0};
    if (hdf5.H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note_series, &paths) < 0) {
        return FAIL(err, "its groups are damaged");
    }
    for (size_t i = 0; i < paths.count; i++) {
        if (!nwb_add_series(recording, file, paths.items[i], err)) {
            return false;
        }
    }
    return true;
}

/* A column with an index beside it has a list in each row. */
static bool add_column(Recording *recording, hid_t file, const char *name, Error *err) {
    enum { MOST_CELLS = 1 << 27 };
    Table *trials = &recording->trials;
    const char *path = intern_format(TRIALS "/%s", name);
    OWNED_BY(dataset_close) Dataset column = {0};
    if (!dataset_open(&column, file, path, err)) {
        return false;
    }
    if (!dataset_is_column(&column) ||
        hdf5.H5Lexists(file, intern_format("%s_index", path), H5P_DEFAULT) > 0) {
        input_warn(recording->reader.input, "%s is not one value a trial, and is left out", path);
        return true;
    }
    if (column.rows > MOST_CELLS / (trials->column_count + 1) ||
        trials->column_count == MAX_COLUMNS) {
        return FAIL(err, "its trials have over %d cells or %d columns", MOST_CELLS, MAX_COLUMNS);
    }
    if (trials->column_count > 0 && column.rows != trials->row_count) {
        return FAIL(err, "%s has %zu rows, and there are %zu trials", path, column.rows,
                    trials->row_count);
    }
    const bool is_time = strcmp(name, "start_time") == 0 || strcmp(name, "stop_time") == 0;
    const size_t index = table_add_column(trials, name, is_time ? "s" : "");
    table_add_rows(trials, column.rows - trials->row_count);
    return dataset_read_cells(&column, trials->columns[index].cells, err);
}

static bool add_trials(Recording *recording, hid_t file, Error *err) {
    OWNED_BY(names_free) Names names = {0};
    names_add(&names, intern("id"));
    attribute_texts(file, TRIALS, "colnames", &names);
    for (size_t i = 0, first; names.count > 1 && i < names.count; i++) {
        const bool repeated = names_find(&names, names.items[i], &first) && first < i;
        if (!repeated && !add_column(recording, file, names.items[i], err)) {
            return false;
        }
    }
    return true;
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
    return add_all_series(recording, file, err) && add_trials(recording, file, err) &&
           (recording->track_count + recording->trials.column_count > 0 ||
            FAIL(err, "it has no ElectricalSeries and no trials"));
}

static bool open_nwb(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    const Input *input = reader->input;
    if (!input->reopens) {
        return FAIL_IN(input, err, "NWB cannot come through a pipe; give the file's path");
    }
    return hdf5_load(err) &&
           (read_file(recording, input->name, err) || FAIL_WITHIN(err, "%s", input->name)) &&
           recording_start(recording, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    return field_starts(head, size, "\x89HDF\r\n");
}

const Format nwb_format = {.recognise = recognise, .size = sizeof(Recording), .open = open_nwb};
