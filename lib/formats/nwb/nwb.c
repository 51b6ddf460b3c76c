/* NWB 2: every ElectricalSeries, and the tables of trials and events. Nothing is read of the
 * subject. */
#include "base/limits.h"
#include "base/path.h"
#include "formats/fields.h"
#include "formats/nwb/series.h"

typedef struct {
    Names electrical;
    Names other; /* acquired, but not by an electrode */
} Found;

static herr_t note_series(hid_t file, const char *path, const H5L_info_t *link, void *context) {
    (void)link;
    Found *found = context;
    const char *last = path_last(path);
    if (last != path && strcmp(last, "data") == 0) {
        const char *group = intern_bytes(path, (size_t)(last - 1 - path));
        if (strcmp(attribute_text(file, group, "neurodata_type"), "ElectricalSeries") == 0) {
            names_add(&found->electrical, group);
        } else if (strncmp(group, "acquisition/", strlen("acquisition/")) == 0) {
            names_add(&found->other, group);
        }
    }
    return 0;
}

static bool add_all_series(Recording *recording, hid_t file, Error *err) {
    Found found = {0};
    bool ok = hdf5.H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note_series, &found) >= 0 ||
              FAIL(err, "its groups are damaged");
    if (ok && found.other.count > 0) {
        input_warn(recording->reader.input, "only an ElectricalSeries is read, which leaves out %s",
                   names_join(&found.other));
    }
    for (size_t i = 0; ok && i < found.electrical.count; i++) {
        ok = nwb_add_series(recording, file, found.electrical.items[i], err);
    }
    names_free(&found.electrical);
    names_free(&found.other);
    return ok;
}

/* A column with an index beside it has a list in each row. */
static bool add_column(Table *table, hid_t file, const char *path, const Input *input, Error *err) {
    enum { MOST_CELLS = 1 << 27 };
    const char *name = path_last(path);
    OWNED_BY(dataset_close) NwbDataset column = {0};
    if (!dataset_open(&column, file, path, err)) {
        return false;
    }
    if (!dataset_is_column(&column) ||
        hdf5.H5Lexists(file, intern_format("%s_index", path), H5P_DEFAULT) > 0) {
        input_warn(input, "%s is not one value a row, and is left out", path);
        return true;
    }
    if (column.rows > MOST_CELLS / (table->column_count + 1) ||
        table->column_count == MAX_COLUMNS) {
        return FAIL(err, "%s makes a table of over %d cells or %d columns", path, MOST_CELLS,
                    MAX_COLUMNS);
    }
    if (table->column_count > 0 && column.rows != table->row_count) {
        return FAIL(err, "%s has %zu rows, and its table has %zu", path, column.rows,
                    table->row_count);
    }
    const bool is_time = strcmp(name, "start_time") == 0 || strcmp(name, "stop_time") == 0;
    const size_t index = table_add_column(table, name, is_time ? "s" : "");
    table_add_rows(table, column.rows - table->row_count);
    return dataset_read_cells(&column, table->columns[index].cells, err);
}

/* Leaves the table empty if the file has none at this path. */
static bool read_table(Table *table, hid_t file, const char *path, const Input *input, Error *err) {
    OWNED_BY(names_free) Names names = {0};
    names_add(&names, intern("id"));
    attribute_texts(file, path, "colnames", &names);
    for (size_t i = 0, first; names.count > 1 && i < names.count; i++) {
        const bool repeated = names_find(&names, names.items[i], &first) && first < i;
        if (!repeated &&
            !add_column(table, file, intern_format("%s/%s", path, names.items[i]), input, err)) {
            return false;
        }
    }
    return true;
}

/* Tables that NWB has no place for are under /analysis in the files of plot-export. */
static bool add_tables(Recording *recording, hid_t file, Error *err) {
    const Input *input = recording->reader.input;
    Table *trials = &recording->trials;
    OWNED_BY(table_free) Table events = {0};
    if (!read_table(trials, file, "intervals/trials", input, err) ||
        (trials->column_count == 0 && !read_table(trials, file, "analysis/trials", input, err)) ||
        !read_table(&events, file, "analysis/events", input, err)) {
        return false;
    }
    recording->has_events = table_has(&events, "time", NULL);
    for (size_t row = 0; row < events.row_count; row++) {
        const Cell source = table_cell_or(&events, "source", row, cell_label("events"));
        events_add(&recording->events,
                   (Event){.clock = 1,
                           .time = table_cell_or(&events, "time", row, CELL_MISSING),
                           .label = table_cell_or(&events, "label", row, CELL_MISSING),
                           .duration = table_cell_or(&events, "duration", row, 0),
                           .source = cell_name(source)});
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
    return add_all_series(recording, file, err) && add_tables(recording, file, err) &&
           (recording->track_count > 0 || recording->trials.column_count > 0 ||
            recording->has_events || FAIL(err, "it has no ElectricalSeries and no trials"));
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

const Format nwb_format = {
    .name = "NWB",
    .recognise = recognise,
    .size = sizeof(Recording),
    .open = open_nwb,
    .files = "*.nwb",
    .extension = "nwb",
    .write = nwb_write,
    .needs_file = true,
    .with_others = true,
};
