#include "formats/nwb/tables.h"

#include "base/limits.h"
#include "base/path.h"
#include "formats/nwb/blocks.h"
#include "formats/nwb/units.h"

#include <fnmatch.h>

typedef struct {
    Recording *recording;
    hid_t file;
    bool exported;
    const char *path;
    Names *lists; /* the paths of tables that are only a part of an earlier one */
    Names columns;
    Table table;
} TableReader;

static void table_reader_free(TableReader *reader) {
    names_free(&reader->columns);
    table_free(&reader->table);
}

/* An export has had to change some names, and keeps them and their units in the descriptions. */
static NwbHeading heading_of(const TableReader *reader, const char *path) {
    const char *name = path_last(path);
    const bool is_time = strcmp(name, "start_time") == 0 || strcmp(name, "stop_time") == 0;
    const NwbHeading plain = {name, is_time ? "s" : "", ""};
    if (!reader->exported || strcmp(attribute_text(reader->file, path, "description"), name) == 0) {
        return plain;
    }
    const NwbHeading own = nwb_heading(reader->file, path);
    return own.name[0] != '\0' ? own : plain;
}

/* Gives the table a column for a dataset that has a value for each of its rows. */
static bool add_cells(TableReader *reader, const char *path, size_t rows, Cell **cells,
                      Error *err) {
    Table *table = &reader->table;
    if (rows > NWB_MOST_CELLS / (table->column_count + 1) || table->column_count == MAX_COLUMNS) {
        return FAIL(err, "%s makes a table of over %d cells or %d columns", path, NWB_MOST_CELLS,
                    MAX_COLUMNS);
    }
    if (table->column_count > 0 && rows != table->row_count) {
        return FAIL(err, "%s has %zu rows, and its table has %zu", path, rows, table->row_count);
    }
    const NwbHeading heading = heading_of(reader, path);
    const char *name =
        table_has_exactly(table, heading.name, NULL) ? path_last(path) : heading.name;
    const size_t index = table_add_column(table, name, heading.unit);
    table_add_rows(table, rows - table->row_count);
    *cells = table->columns[index].cells;
    return true;
}

/* Each row's texts, such as tags, with commas between them. */
static bool add_lists(TableReader *reader, const NwbDataset *texts, const NwbDataset *index,
                      Error *err) {
    Cell *cells;
    if (!add_cells(reader, texts->path, index->rows, &cells, err)) {
        return false;
    }
    OWNED Cell *items = NEW(Cell, texts->rows);
    if (!dataset_read_cells(index, cells, err) || !dataset_read_cells(texts, items, err)) {
        return false;
    }
    OWNED_BY(buffer_free) Buffer list = {0};
    for (size_t row = 0, item = 0; row < index->rows; row++) {
        list.size = 0;
        for (; item < size_min(rows_from_number(cells[row]), texts->rows); item++) {
            buffer_printf(&list, "%s%s", list.size > 0 ? ", " : "", cell_name(items[item]));
        }
        cells[row] = cell_parse(buffer_text(&list), size_min(list.size, MAX_LABEL_BYTES));
    }
    return true;
}

/* A column has a list in each row if there is an index beside it that is no column itself. */
static bool add_column(TableReader *reader, const char *name, Error *err) {
    const char *path = intern_format("%s/%s", reader->path, name);
    OWNED_BY(dataset_close) NwbDataset column = {0};
    OWNED_BY(dataset_close) NwbDataset index = {0};
    if (!dataset_open(&column, reader->file, path, err) ||
        (!names_find(&reader->columns, intern_format("%s_index", name), NULL) &&
         !dataset_open(&index, reader->file, intern_format("%s_index", path), err))) {
        return false;
    }
    if (dataset_is_column(&column) && index.id <= 0) {
        Cell *cells;
        return add_cells(reader, path, column.rows, &cells, err) &&
               dataset_read_cells(&column, cells, err);
    }
    if (dataset_is_column(&column) && dataset_is_column(&index) && column.kind == H5T_STRING &&
        column.rows <= NWB_MOST_CELLS) {
        return add_lists(reader, &column, &index, err);
    }
    if (strcmp(reader->path, NWB_UNITS) != 0) {
        input_warn(reader->recording->reader.input, "%s is not one value a row, and is left out",
                   path);
    }
    return true;
}

/* An export's row numbers make way for a column of their name. */
static bool read_table(TableReader *reader, Error *err) {
    if (reader->exported &&
        !nwb_read_blocks(reader->file, reader->path, &reader->table, reader->lists, err)) {
        return false;
    }
    if (reader->table.axis_count > 0) {
        return true;
    }
    Names *columns = &reader->columns;
    names_add(columns, intern("id"));
    attribute_texts(reader->file, reader->path, "colnames", columns);
    const bool own_id =
        reader->exported &&
        strcmp(heading_of(reader, intern_format("%s/id_2", reader->path)).name, "id") == 0;
    for (size_t i = own_id, first; i < columns->count; i++) {
        const bool repeated = names_find(columns, columns->items[i], &first) && first < i;
        if (!repeated && !add_column(reader, columns->items[i], err)) {
            return false;
        }
    }
    return true;
}

/* Events that a pipeline gave more columns stay the table that they are. */
static bool are_plain_events(const Table *table) {
    static const char *const usual[] = {"id", "time", "label", "duration", "source", NULL};
    bool plain = table->axis_count == 0 && table_has(table, "time", NULL);
    for (size_t i = 0; i < table->column_count; i++) {
        plain &= name_among(table->columns[i].name, usual);
    }
    return plain;
}

static void add_events(Recording *recording, const Table *events) {
    recording->has_events = true;
    for (size_t row = 0; row < events->row_count; row++) {
        const Cell source = table_cell_or(events, "source", row, cell_label("events"));
        events_add(&recording->events,
                   (Event){.clock = 1,
                           .time = table_cell_or(events, "time", row, CELL_MISSING),
                           .label = table_cell_or(events, "label", row, CELL_MISSING),
                           .duration = table_cell_or(events, "duration", row, 0),
                           .source = cell_name(source)});
    }
}

static void add_invalid_times(Recording *recording, const Table *table) {
    for (size_t row = 0; row < table->row_count; row++) {
        const Interval time = {table_cell_or(table, "start_time", row, NAN),
                               table_cell_or(table, "stop_time", row, NAN)};
        invalid_times_add(&recording->invalid, time, EVERY_CHANNEL);
    }
}

/* The name `epochs` is left for the output of the program epoch. */
static const char *stream_name(const char *path) {
    if (strcmp(path, NWB_UNITS) == 0) {
        return NEURONS_TABLE;
    }
    return strcmp(path, "intervals/epochs") == 0 ? "session_epochs" : path_last(path);
}

static bool add_table(TableReader *reader, Dictionary *taken, Error *err) {
    Recording *recording = reader->recording;
    const char *name = stream_name(reader->path);
    const bool units = strcmp(reader->path, NWB_UNITS) == 0;
    if (units && !spikes_are_wanted(&recording->reader.options.selection)) {
        return true;
    }
    if (!read_table(reader, err) ||
        (units && !nwb_add_spikes(recording, reader->file, &reader->table, err))) {
        return false;
    }
    if (strcmp(name, "invalid_times") == 0 && reader->table.axis_count == 0) {
        add_invalid_times(recording, &reader->table);
    }
    if (strcmp(name, "events") == 0 && are_plain_events(&reader->table)) {
        add_events(recording, &reader->table);
    } else if (reader->table.column_count > 1 ||
               (reader->table.column_count == 1 && reader->exported)) {
        const bool clashes = (strcmp(name, "events") == 0 && recording->has_events) ||
                             (strcmp(name, SPIKES_TABLE) == 0 && recording->spikes.count > 0);
        recording_add_table(recording,
                            name_unique(taken, clashes ? intern_format("%s_2", name) : name),
                            &reader->table);
    }
    return true;
}

bool nwb_add_tables(Recording *recording, hid_t file, const Names *paths, bool exported,
                    Error *err) {
    static const char *const order[] = {"intervals/trials", NWB_UNITS, "intervals/!(trials)",
                                        "analysis/trials", "analysis/!(trials)"};
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    OWNED_BY(names_free) Names lists = {0};
    name_unique(&taken, "signal");
    for (size_t turn = 0; turn < COUNT_OF(order); turn++) {
        for (size_t i = 0; i < paths->count && recording->table_count < MAX_STREAMS / 4; i++) {
            OWNED_BY(table_reader_free)
            TableReader reader = {recording, file, exported, paths->items[i], &lists};
            Error damage;
            if (fnmatch(order[turn], reader.path, FNM_EXTMATCH | FNM_PATHNAME) != 0 ||
                names_find(&lists, reader.path, NULL) || add_table(&reader, &taken, &damage)) {
                continue;
            }
            if (strcmp(path_last(reader.path), "invalid_times") == 0) {
                return FAIL(err, "%s", damage.text);
            }
            input_warn(recording->reader.input, "%s, so %s is left out", damage.text, reader.path);
        }
    }
    return true;
}
