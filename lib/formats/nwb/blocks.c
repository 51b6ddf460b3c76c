#include "formats/nwb/blocks.h"

#include "base/limits.h"
#include "base/scalar.h"
#include "formats/array_table.h"
#include "formats/nwb/objects.h"

typedef struct {
    hid_t file;
    const char *path;
    Names *lists;
    Names axes;
    size_t rows;
    size_t count;
    StoredArray *arrays;
    Cell **values; /* of each of those */
    size_t cell_count;
} BlockReader;

static void block_reader_free(BlockReader *reader) {
    for (size_t i = 0; i < reader->count; i++) {
        free(reader->values[i]);
    }
    free(reader->values);
    free(reader->arrays);
    names_free(&reader->axes);
}

NwbHeading nwb_heading(hid_t file, const char *column_path) {
    static const char before_axes[] = ", by row, ";
    const char *text = attribute_text(file, column_path, "description");
    const char *axes = strstr(text, before_axes);
    const size_t size = axes != NULL ? (size_t)(axes - text) : strlen(text);
    const char *open = size > 0 && text[size - 1] == ')' ? memrchr(text, '(', size) : NULL;
    const bool has_unit = open != NULL && open > text && open[-1] == ' ';
    return (NwbHeading){intern_bytes(text, has_unit ? (size_t)(open - 1 - text) : size),
                        has_unit ? intern_bytes(open + 1, (size_t)(text + size - open - 2)) : "",
                        axes != NULL ? axes + strlen(before_axes) : ""};
}

/* The axes that a column names, of which new ones are added to those known. */
static AxisSet take_axes(BlockReader *reader, const char *list) {
    OWNED_BY(names_free) Names names = {0};
    if (list[0] != '\0') {
        names_split(&names, list, ',');
    }
    AxisSet along = 0;
    for (size_t i = 0, axis; i < names.count; i++) {
        if (!names_find(&reader->axes, names.items[i], &axis)) {
            axis = reader->axes.count;
            names_add(&reader->axes, names.items[i]);
        }
        along |= 1U << size_min(axis, MAX_AXES);
    }
    return along;
}

static bool add_array(BlockReader *reader, const char *path, StoredArray array, Error *err) {
    OWNED_BY(dataset_close) NwbDataset data = {0};
    if (!dataset_open(&data, reader->file, path, err)) {
        return false;
    }
    if (data.id <= 0 || data.rank < 1 || data.count > NWB_MOST_CELLS - reader->cell_count ||
        (data.rank == 1 && !dataset_is_column(&data)) ||
        (!array_is_list(&array) && data.rows != reader->rows)) {
        return FAIL(err, "%s is missing, or does not fit a table of up to %d cells", path,
                    NWB_MOST_CELLS);
    }
    const size_t size = hdf5.H5Tget_size(data.type);
    if (array.kind == ARRAY_CELLS && data.kind != H5T_STRING && size < sizeof(Cell)) {
        array.kind = size == 1 ? ARRAY_CODES : ARRAY_FLOATS;
    }
    Cell *values = NEW(Cell, data.count);
    const NwbHeading heading = nwb_heading(reader->file, path);
    array.name = heading.name;
    array.unit = heading.unit;
    array.count = array_is_list(&array) ? data.count : data.count / reader->rows;
    array.list = values;
    reader->cell_count += data.count;
    RESIZE(reader->arrays, reader->count + 1)[reader->count] = array;
    RESIZE(reader->values, reader->count + 1)[reader->count] = values;
    reader->count++;
    return dataset_read_cells(&data, values, err);
}

static bool add_list(BlockReader *reader, const char *name, StoredArray array, Error *err) {
    const char *table = intern_format("%s_%s", reader->path, name);
    names_add(reader->lists, table);
    return add_array(reader, intern_format("%s/%s", table, name), array, err);
}

/* The axes stand before the first column that varies along any. */
static bool add_column(BlockReader *reader, const char *name, bool *axes_added, Error *err) {
    const char *path = intern_format("%s/%s", reader->path, name);
    const AxisSet along = take_axes(reader, nwb_heading(reader->file, path).axes);
    for (size_t a = 0; along != 0 && !*axes_added && a < size_min(reader->axes.count, MAX_AXES);
         a++) {
        if (!add_list(reader, nwb_name(reader->axes.items[a]),
                      (StoredArray){.kind = ARRAY_AXIS, .along = 1U << a}, err)) {
            return false;
        }
    }
    *axes_added |= along != 0;
    if (!add_array(reader, path, (StoredArray){.along = along}, err)) {
        return false;
    }
    const char *levels = intern_format("%s_levels", name);
    return reader->arrays[reader->count - 1].kind != ARRAY_CODES ||
           hdf5.H5Lexists(reader->file, intern_format("%s_%s", reader->path, levels),
                          H5P_DEFAULT) <= 0 ||
           add_list(reader, levels, (StoredArray){.kind = ARRAY_LEVELS}, err);
}

/* The column with the most axes gives their order. */
static void find_axes(BlockReader *reader, const Names *columns) {
    OWNED_BY(names_free) Names lists = {0};
    const char *longest = "";
    for (size_t i = 0; i < columns->count; i++) {
        names_add(&lists,
                  nwb_heading(reader->file, intern_format("%s/%s", reader->path, columns->items[i]))
                      .axes);
        longest = strlen(lists.items[i]) > strlen(longest) ? lists.items[i] : longest;
    }
    take_axes(reader, longest);
    for (size_t i = 0; i < lists.count; i++) {
        take_axes(reader, lists.items[i]);
    }
}

bool nwb_read_blocks(hid_t file, const char *path, Table *table, Names *lists, Error *err) {
    OWNED_BY(block_reader_free) BlockReader reader = {file, path, lists};
    OWNED_BY(names_free) Names columns = {0};
    OWNED_BY(dataset_close) NwbDataset ids = {0};
    attribute_texts(file, path, "colnames", &columns);
    find_axes(&reader, &columns);
    if (reader.axes.count == 0) {
        return true;
    }
    bool ok = dataset_open(&ids, file, intern_format("%s/id", path), err) &&
              (ids.rows > 0 || FAIL(err, "%s has no rows", path));
    reader.rows = ids.rows;
    bool axes_added = false;
    for (size_t i = 0; ok && i < columns.count; i++) {
        ok = add_column(&reader, columns.items[i], &axes_added, err);
    }
    if (!ok || !array_table_declare(table, reader.arrays, reader.count, err)) {
        return false;
    }
    table_extend(table, reader.rows, table->column_count);
    for (size_t i = 0; ok && i < reader.count; i++) {
        ok = array_is_list(&reader.arrays[i]) ||
             array_table_fill(table, &reader.arrays[i], reader.values[i], err);
    }
    return ok;
}
