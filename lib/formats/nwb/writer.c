/* Neurodata Without Borders: the file and its tables. */
#include "base/buffer.h"
#include "base/scalar.h"
#include "formats/dataset.h"
#include "formats/nwb/objects.h"
#include "formats/provenance_text.h"
#include "table/axes.h"
#include "table/cells.h"

enum { BATCH_BYTES = 4 << 20 };

static void add_time(Hierarchy *file, const char *path, int rank, const struct tm *time) {
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", time);
    long minutes = labs(time->tm_gmtoff) / 60;
    const char *zoned = intern_format("%s%c%02ld:%02ld", text, time->tm_gmtoff < 0 ? '-' : '+',
                                      minutes / 60, minutes % 60);
    hierarchy_dataset(file, path, (Array){file->ascii, rank, {1}, &zoned});
}

static void add_history(Hierarchy *file, const Opening *history) {
    OWNED_BY(names_free) Names lines = {0};
    OWNED_BY(buffer_free) Buffer script = {0};
    history_lines(history, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        buffer_printf(&script, "%s\n", lines.items[i]);
    }
    hierarchy_dataset(file, "/general/source_script", SINGLE_TEXT(file, buffer_text(&script)));
    nwb_text(file, "/general/source_script", "file_name", "pipeline.sh");
}

static void add_frame(Hierarchy *file, const Dataset *dataset) {
    static const char *const groups[] = {
        "/acquisition",           "/analysis",          "/general", "/processing", "/stimulus",
        "/stimulus/presentation", "/stimulus/templates"};
    nwb_type(file, "/", NWB_CORE, "NWBFile", NULL);
    nwb_text(file, "/", "nwb_version", "2.7.0");
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        hierarchy_group(file, groups[i]);
    }
    struct tm epoch;
    struct tm now;
    const struct tm *start = dataset->start ? dataset->start : gmtime_r(&(time_t){0}, &epoch);
    add_time(file, "/session_start_time", 0, start);
    add_time(file, "/timestamps_reference_time", 0, start);
    add_time(file, "/file_create_date", 1, localtime_r(&(time_t){time(NULL)}, &now));
    hierarchy_dataset(file, "/identifier", SINGLE_TEXT(file, nwb_identifier()));
    hierarchy_dataset(file, "/session_description",
                      SINGLE_TEXT(file, dataset->title ? dataset->title : dataset->name));
    add_history(file, dataset->history);
}

static const char *describe(const char *name, const char *unit) {
    return *unit ? intern_format("%s (%s)", name, unit) : name;
}

/* `array` has the shape, and gets its type and values here. */
static void add_cells(Hierarchy *file, const char *path, const char *name, const char *description,
                      Array array, const Cell *cells, size_t count) {
    OWNED const char **texts = cells_have_label(cells, count) ? NEW(const char *, count) : NULL;
    for (size_t i = 0; texts && i < count; i++) {
        texts[i] = cell_name(cells[i]);
    }
    array.type = texts ? file->text : *hdf5.H5T_NATIVE_DOUBLE_g;
    array.values = texts ? (const void *)texts : cells;
    nwb_column(file, path, name, description, array);
}

/* The values of an axis, or the levels of a column of codes, as a table beside the one at `owner`.
 */
static void add_list(Hierarchy *file, const char *owner, const char *name, const char *description,
                     const Cell *cells, size_t count) {
    const char *path = intern_format("%s_%s", owner, name);
    OWNED_BY(names_free) Names columns = {0};
    names_add(&columns, name);
    hierarchy_group(file, path);
    nwb_type(file, path, NWB_COMMON, "DynamicTable", description);
    add_cells(file, path, name, description, (Array){.rank = 1, .size = {count}}, cells, count);
    nwb_finish_table(file, path, &columns, count);
}

/* `array` has the whole column's type and shape. */
static void put_blocks(Hierarchy *file, const char *path, Array array, const Table *table,
                       const Column *column) {
    size_t bytes = table_row_bytes(table, column);
    size_t most = size_max(BATCH_BYTES / bytes, 1);
    for (size_t row = 0; row < table->row_count; row++) {
        if (row % most == 0) {
            array.size[0] = size_min(most, table->row_count - row);
            array.values = column->codes + row * bytes;
            hierarchy_put_rows(file, path, row, array);
        }
        captured_release(table, column, row);
    }
}

static void add_column(Hierarchy *file, const char *path, const char *name, const Table *table,
                       const Column *column) {
    const char *description = describe(column->name, column->unit);
    size_t count = 0;
    const Cell *cells = captured_cells(table, column, &count);
    if (column->storage == STORED_AXIS) {
        add_list(file, path, name, description, cells, count);
        return;
    }
    Array array = {.rank = 1, .size = {table->row_count}};
    for (size_t a = 0; a < table->axis_count; a++) {
        if (column->along >> a & 1) {
            array.size[array.rank++] = table->axes[a].size;
        }
    }
    if (column->along) {
        description =
            intern_format("%s, by row, %s", description, table_axis_names(table, column->along));
    }
    if (cells) {
        add_cells(file, path, name, description, array, cells, count);
        return;
    }
    array.type =
        column->storage == STORED_FLOATS ? *hdf5.H5T_NATIVE_FLOAT_g : *hdf5.H5T_NATIVE_UINT8_g;
    nwb_column(file, path, name, description, array);
    put_blocks(file, intern_format("%s/%s", path, name), array, table, column);
    if (column->level_count > 0) {
        add_list(file, path, intern_format("%s_levels", name), column->name, column->levels,
                 column->level_count);
    }
}

static bool has_times(const Table *table, const char *name) {
    size_t c;
    return table->axis_count == 0 && table_has_exactly(table, name, &c) &&
           !cells_have_label(table->columns[c].cells, table->row_count);
}

static void add_table(Hierarchy *file, const char *name, const Table *table) {
    static const char *const reserved[] = {"id",      "name", "description", "colnames",
                                           "columns", "tags", "timeseries"};
    bool is_trials = strcmp(name, "trials") == 0 && has_times(table, "start_time") &&
                     (has_times(table, "stop_time") || !table_has(table, "stop_time", NULL));
    const char *path =
        is_trials ? "/intervals/trials" : intern_format("/analysis/%s", nwb_name(name));
    if (is_trials) {
        hierarchy_group(file, "/intervals");
    }
    hierarchy_group(file, path);
    nwb_type(file, path, is_trials ? NWB_CORE : NWB_COMMON,
             is_trials ? "TimeIntervals" : "DynamicTable", name);
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    OWNED_BY(names_free) Names columns = {0};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        name_unique(&taken, reserved[i]);
    }
    for (size_t c = 0; c < table->column_count; c++) {
        const char *unique = name_unique(&taken, nwb_name(table->columns[c].name));
        if (table->columns[c].storage != STORED_AXIS) {
            names_add(&columns, unique);
        }
        add_column(file, path, unique, table, &table->columns[c]);
    }
    if (is_trials && !table_has(table, "stop_time", NULL)) {
        OWNED Cell *unknown = NEW(Cell, table->row_count);
        cells_fill(unknown, table->row_count, CELL_MISSING);
        names_add(&columns, "stop_time");
        add_column(file, path, "stop_time", table, &(Column){"stop_time", "s", .cells = unknown});
    }
    nwb_finish_table(file, path, &columns, table->row_count);
}

static bool check_rank(const char *name, const Table *table, Error *err) {
    return !table || table->axis_count < MAX_RANK ||
           FAIL(err, "'%s' has %zu axes, and an NWB table holds at most %d; write npy or mat", name,
                table->axis_count, MAX_RANK - 1);
}

bool nwb_write(const Dataset *dataset, Output *output, Error *err) {
    bool fits = check_rank(dataset->name, dataset->table, err);
    for (size_t i = 0; fits && i < dataset->other_count; i++) {
        fits = check_rank(dataset->others[i].name, &dataset->others[i].table, err);
    }
    Hierarchy file;
    if (!fits || (dataset->signal && !capture_check_one_clock(dataset->signal, "NWB", err)) ||
        !hierarchy_create(&file, output, err)) {
        return false;
    }
    add_frame(&file, dataset);
    if (dataset->table) {
        add_table(&file, dataset->name, dataset->table);
    }
    for (size_t i = 0; i < dataset->other_count; i++) {
        add_table(&file, dataset->others[i].name, &dataset->others[i].table);
    }
    bool ok = !dataset->signal || nwb_signal(&file, dataset->name, dataset->signal, err);
    return hierarchy_close(&file, err) && ok;
}
