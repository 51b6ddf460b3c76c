/* MATLAB files as a table: vectors and matrices that have a row for each trial, side by side. */
#include "base/limits.h"
#include "base/memory.h"
#include "formats/fields.h"
#include "formats/matlab/arrays.h"
#include "formats/reader.h"

enum { HEADER_BYTES = 128, AT_VERSION = 124, BATCH_CELLS = 1 << 15 };

/* Where a column's cells lie in an array. */
typedef struct {
    const Cell *first;
    size_t stride; /* 0 repeats a scalar */
} Slice;

typedef struct {
    Reader reader;
    Variables arrays;
    Slice *slices; /* one for each column */
    size_t row_count;
    Table *table;
} Matlab;

static bool next(Reader *reader, Frame *frame, Error *err) {
    (void)err;
    Matlab *self = (Matlab *)reader;
    Table *table = self->table;
    table_drop_rows(table, table->row_count);
    const size_t done = table->rows_before;
    const size_t count = size_min(self->row_count - done, BATCH_CELLS / table->column_count);
    table_add_rows(table, count);
    for (size_t c = 0; c < table->column_count; c++) {
        const Slice slice = self->slices[c];
        for (size_t row = 0; row < count; row++) {
            table->columns[c].cells[row] = slice.first[(done + row) * slice.stride];
        }
    }
    reader->progress = (double)done / (double)self->row_count;
    *frame = count > 0 ? stream_frame(reader->catalogue.streams[0], FRAME_ROWS)
                       : (Frame){.kind = FRAME_CLOSE};
    return true;
}

/* A vector's length decides. Without one it is a matrix's rows, or for a signal its longer side. */
static size_t count_rows(const Variables *arrays, bool sampled) {
    size_t count = 1;
    for (size_t i = 0; i < arrays->count; i++) {
        const Variable *array = &arrays->items[i];
        const size_t longer = size_max(array->rows, array->columns);
        if (longer > 1 && longer == array->rows * array->columns) {
            return longer;
        }
        if (count == 1) {
            count = sampled ? longer : array->rows;
        }
    }
    return count;
}

static bool refuse_shapes(const Matlab *self, Error *err) {
    OWNED_BY(names_free) Names shapes = {0};
    for (size_t i = 0; i < self->arrays.count; i++) {
        const Variable *array = &self->arrays.items[i];
        if (array->rows * array->columns > 1) {
            names_add(&shapes,
                      intern_format("%s (%zux%zu)", array->path, array->rows, array->columns));
        }
    }
    return FAIL_IN(self->reader.input, err,
                   "its variables differ in length, so choose with --variables among %s",
                   names_join(&shapes));
}

static bool add_columns(Matlab *self, const Variable *array, Dictionary *taken, Error *err) {
    const bool scalar = array->rows * array->columns == 1;
    const bool upright = scalar || array->rows == self->row_count;
    if (!upright && array->columns != self->row_count) {
        return refuse_shapes(self, err);
    }
    const size_t width = upright ? array->columns : array->rows;
    if (self->table->column_count + width > MAX_COLUMNS) {
        return FAIL_IN(self->reader.input, err, "'%s' makes over %d columns", array->path,
                       MAX_COLUMNS);
    }
    const char *dot = strrchr(array->path, '.');
    const char *stem = dot != NULL ? dot + 1 : array->path;
    RESIZE(self->slices, self->table->column_count + width);
    for (size_t i = 0; i < width; i++) {
        const char *name = width > 1 ? intern_format("%s_%zu", stem, i + 1) : stem;
        const size_t column = table_add_column(self->table, name_unique(taken, name), "");
        self->slices[column] = upright ? (Slice){array->cells + i * array->rows, !scalar}
                                       : (Slice){array->cells + i, array->rows};
    }
    return true;
}

static bool make_table(Matlab *self, Error *err) {
    const ReadOptions *options = &self->reader.options;
    const bool sampled = !isnan(options->rate) && (options->first || options->concat);
    self->row_count = count_rows(&self->arrays, sampled);
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    for (size_t i = 0; i < self->arrays.count; i++) {
        const Variable *array = &self->arrays.items[i];
        /* A scalar beside samples, such as their rate, is no channel. */
        const bool wanted = !sampled || array->rows * array->columns > 1;
        if (wanted && !add_columns(self, array, &taken, err)) {
            return false;
        }
    }
    const size_t count = self->table->column_count;
    if (count == 0) {
        return FAIL_IN(self->reader.input, err, "it has no vector or matrix to make a table of");
    }
    if (options->columns.count > 0 && options->columns.count != count) {
        return FAIL_IN(self->reader.input, err, "it has %zu columns, and --columns names %zu",
                       count, options->columns.count);
    }
    OWNED_BY(dictionary_free) Dictionary given = {0};
    for (size_t i = 0; i < options->columns.count; i++) {
        self->table->columns[i].name = name_unique(&given, options->columns.items[i]);
    }
    return true;
}

/* matio takes a file that is cut short for one with fewer variables, or pads them with zeros. Up to
 * version 7 each variable starts with its type and size, so that is easily seen. */
static bool check_whole(const Input *input, Error *err) {
    unsigned char tag[8];
    if (!input_read_at(input, AT_VERSION, tag, 4, err)) {
        return false;
    }
    if (memcmp(tag, "\0\1IM", 4) != 0) {
        return true;
    }
    off_t offset = HEADER_BYTES;
    for (; offset < input->size; offset += (off_t)sizeof tag + field_u32(tag + 4)) {
        if (!input_read_at(input, offset, tag, sizeof tag, err)) {
            return false;
        }
    }
    return offset == input->size || FAIL_IN(input, err, "the file is cut short");
}

static void release(Reader *reader) {
    Matlab *self = (Matlab *)reader;
    arrays_free(&self->arrays);
    free(self->slices);
}

static bool open_matlab(Reader *reader, const char *address, Error *err) {
    (void)address;
    Matlab *self = (Matlab *)reader;
    reader->next = next;
    reader->release = release;
    self->table = &reader_start_table(reader)->table;
    return check_whole(reader->input, err) &&
           matlab_read(&self->arrays, reader->input, &reader->options.variables, err) &&
           make_table(self, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    const size_t version_end = strlen("MATLAB 5.0");
    return field_starts(head, size, "MATLAB ") && size > version_end &&
           field_starts(head + version_end, size - version_end, " MAT");
}

const Format matlab_format = {
    .name = "MATLAB",
    .recognise = recognise,
    .seeks = true,
    .size = sizeof(Matlab),
    .open = open_matlab,
    .extension = "mat",
    .write = matlab_write,
    .needs_file = true,
};
