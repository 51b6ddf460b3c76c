/* MATLAB's version 5 files, which Octave and SciPy read too. */
#include "base/buffer.h"
#include "base/dynamic.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "formats/dataset.h"
#include "formats/matlab/export.h"
#include "formats/provenance_text.h"
#include "table/axes.h"
#include "table/cells.h"

#include <ctype.h>
#include <errno.h>
#include <matio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LONGEST_NAME = 56 }; /* MATLAB allows 63 letters, and a number may have to follow */
#define MOST_VALUES ((size_t)(INT32_MAX - 1024) / sizeof(double))

#define MATIO_SYMBOLS(X)                                                                           \
    X(Mat_CreateVer)                                                                               \
    X(Mat_VarCreate)                                                                               \
    X(Mat_VarWrite)                                                                                \
    X(Mat_VarFree)                                                                                 \
    X(Mat_Close)

static struct { MATIO_SYMBOLS(DYNAMIC_FIELD) } matio;

typedef struct {
    mat_t *file;
    Output *output;
} Workspace;

typedef struct {
    Output times;
    Output values;
} Matrices;

/* The first dimension runs fastest. */
typedef struct {
    int rank;
    size_t sizes[MAX_AXES + 1];
} Shape;

static Shape matrix(size_t rows, size_t columns) {
    return (Shape){2, {rows, columns}};
}

static size_t shape_count(Shape shape) {
    size_t count = 1;
    for (int i = 0; i < shape.rank; i++) {
        count *= shape.sizes[i];
    }
    return count;
}

static const char *variable_name(const char *column) {
    OWNED_BY(buffer_free) Buffer name = {0};
    buffer_add_text(&name, isalpha((unsigned char)*column) ? "" : "x");
    for (const char *at = column; *at && name.size < LONGEST_NAME; at++) {
        if (isalnum((unsigned char)*at)) {
            buffer_add(&name, at, 1);
        } else {
            bool is_minus = *at == '-' && !isalnum((unsigned char)at[1]);
            buffer_add_text(&name, *at == '+' ? "_plus" : is_minus ? "_minus" : "_");
        }
    }
    return intern_bytes(name.bytes, size_min(name.size, LONGEST_NAME));
}

/* The array borrows its data. */
static matvar_t *array(const char *name, enum matio_classes class, enum matio_types type,
                       Shape shape, const void *data) {
    return matio.Mat_VarCreate(name, class, type, shape.rank, shape.sizes,
                               output_part(data, 0).iov_base, MAT_F_DONT_COPY_DATA);
}

/* matio does not check its own writes, so a full disk shows only in errno. */
static bool check_written(const Workspace *workspace, int status, Error *err) {
    bool failed = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
    return (status == 0 && !failed) || output_failed(workspace->output, err);
}

static bool put(const Workspace *workspace, matvar_t *variable, Error *err) {
    errno = 0;
    int status = matio.Mat_VarWrite(workspace->file, variable,
                                    variable->class_type == MAT_C_CELL ? MAT_COMPRESSION_ZLIB
                                                                       : MAT_COMPRESSION_NONE);
    bool ok = check_written(workspace, status, err);
    matio.Mat_VarFree(variable);
    return ok;
}

static bool put_texts(const Workspace *workspace, const char *name, Shape shape, const Cell *cells,
                      Error *err) {
    size_t count = shape_count(shape);
    OWNED_BY(dictionary_free) Dictionary texts = {0};
    OWNED matvar_t **distinct = NEW(matvar_t *, count);
    OWNED matvar_t **elements = NEW(matvar_t *, count);
    for (size_t i = 0; i < count; i++) {
        const char *text = cell_name(cells[i]);
        size_t number = dictionary_add(&texts, text, strlen(text));
        if (!distinct[number]) {
            distinct[number] = array(NULL, MAT_C_CHAR, MAT_T_UTF8,
                                     matrix(*text ? 1 : 0, letter_count(text)), text);
        }
        elements[i] = distinct[number];
    }
    bool ok = put(workspace, array(name, MAT_C_CELL, MAT_T_CELL, shape, elements), err);
    for (size_t number = 0; number < texts.count; number++) {
        matio.Mat_VarFree(distinct[number]);
    }
    return ok;
}

static bool put_values(const Workspace *workspace, const char *name, Shape shape, Storage storage,
                       const void *values, Error *err) {
    if (storage == STORED_FLOATS) {
        return put(workspace, array(name, MAT_C_SINGLE, MAT_T_SINGLE, shape, values), err);
    }
    if (storage == STORED_CODES) {
        return put(workspace, array(name, MAT_C_UINT8, MAT_T_UINT8, shape, values), err);
    }
    return cells_have_label(values, shape_count(shape))
               ? put_texts(workspace, name, shape, values, err)
               : put(workspace, array(name, MAT_C_DOUBLE, MAT_T_DOUBLE, shape, values), err);
}

static bool put_list(const Workspace *workspace, const char *name, const Cell *cells, size_t count,
                     Error *err) {
    return put_values(workspace, name, matrix(count, 1), STORED_CELLS, cells, err);
}

/* matio wants a whole array at once. A mapped file gives it that, and can be paged out. */
static bool put_mapped(const Workspace *workspace, const char *name, Shape shape, Storage storage,
                       const Output *file, Error *err) {
    size_t size = size_max((size_t)lseek(file->fd, 0, SEEK_END), 1);
    void *values = mmap(NULL, size, PROT_READ, MAP_SHARED, file->fd, 0);
    if (values == MAP_FAILED) {
        return output_failed(file, err);
    }
    bool ok = put_values(workspace, name, shape, storage, values, err);
    munmap(values, size);
    return ok;
}

/* Turns each block round, so that its first axis runs fastest. Codes count from 1, as indices do.
 */
static bool write_transposed(const Table *table, const Column *column, Shape shape, Output *file,
                             Error *err) {
    size_t width = table_width(table, column->along);
    size_t bytes = table_row_bytes(table, column);
    size_t size = bytes / width;
    OWNED size_t *sources = NEW(size_t, width);
    for (size_t i = 0; i < width; i++) {
        for (size_t a = 0, rest = i; a < table->axis_count; rest /= shape.sizes[a++]) {
            sources[i] = sources[i] * shape.sizes[a] + rest % shape.sizes[a];
        }
    }
    OWNED uint8_t *block = NEW(uint8_t, bytes);
    bool ok = true;
    for (size_t row = 0; ok && row < table->row_count; row++) {
        for (size_t i = 0; i < width; i++) {
            memcpy(block + i * size, column->codes + row * bytes + sources[i] * size, size);
            block[i * size] = (uint8_t)(block[i * size] + (column->level_count > 0));
        }
        ok = output_write(file, block, bytes, err);
        captured_release(table, column, row);
    }
    return ok;
}

/* The axes in their order, and then the rows. An axis that it does not vary along has size 1. */
static bool put_blocks(const Workspace *workspace, const char *name, const Table *table,
                       const Column *column, Error *err) {
    if (table->row_count * table_row_bytes(table, column) > MOST_VALUES * sizeof(double)) {
        return FAIL(err,
                    "'%s' is over MATLAB's limit of 2 GB for a variable; take a part with "
                    "--where, or write NWB",
                    column->name);
    }
    Shape shape = {.rank = (int)table->axis_count + 1};
    for (size_t a = 0; a < table->axis_count; a++) {
        shape.sizes[a] = table_width(table, column->along & 1U << a);
    }
    shape.sizes[table->axis_count] = table->row_count;
    OWNED_BY(output_discard) Output file = {0};
    return output_open_scratch(&file, workspace->output, err) &&
           write_transposed(table, column, shape, &file, err) &&
           put_mapped(workspace, name, shape, column->storage, &file, err);
}

static bool put_table(const Workspace *workspace, const Table *table, Error *err) {
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    Cell dimensions[MAX_AXES + 1];
    dimensions[table->axis_count] = cell_label("row");
    bool ok = true;
    for (size_t c = 0, count = 0; ok && c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        const char *name = name_unique(&taken, variable_name(column->name));
        const Cell *cells = captured_cells(table, column, &count);
        if (column->storage == STORED_AXIS) {
            dimensions[column_axis(column)] = cell_label(name);
        }
        ok = column->along && column->storage != STORED_AXIS
                 ? put_blocks(workspace, name, table, column, err)
                 : put_list(workspace, name, cells, count, err);
        if (ok && column->level_count > 0) {
            ok = put_list(workspace, name_unique(&taken, intern_format("%s_levels", name)),
                          column->levels, column->level_count, err);
        }
    }
    return ok && (table->axis_count == 0 || put_list(workspace, name_unique(&taken, "dimensions"),
                                                     dimensions, table->axis_count + 1, err));
}

static bool convert(void *context, const Replay *part, Error *err) {
    Matrices *matrices = context;
    size_t size = part->block.count * sizeof(double);
    return output_write(&matrices->times, part->times, size, err) &&
           output_write(&matrices->values, part->values, size * part->signal->channel_count, err);
}

static bool put_signal(const Workspace *workspace, const Capture *capture, Error *err) {
    const Signal *signal = capture->signal;
    size_t channels = signal->channel_count;
    if (capture->row_count * size_max(channels, 1) > MOST_VALUES) {
        return FAIL(err, "the signal is over MATLAB's limit of 2 GB for a variable; downsample it, "
                         "or write NWB");
    }
    OWNED Cell *names = NEW(Cell, channels);
    OWNED Cell *units = NEW(Cell, channels);
    for (size_t c = 0; c < channels; c++) {
        names[c] = cell_label(signal->channels[c].name);
        units[c] = cell_label(signal->channels[c].unit);
    }
    Matrices matrices = {0};
    bool ok = output_open_scratch(&matrices.times, workspace->output, err) &&
              output_open_scratch(&matrices.values, workspace->output, err) &&
              capture_replay(capture, 1, convert, &matrices, err) &&
              put_mapped(workspace, "data", matrix(channels, capture->row_count), STORED_CELLS,
                         &matrices.values, err) &&
              put_mapped(workspace, "time", matrix(1, capture->row_count), STORED_CELLS,
                         &matrices.times, err) &&
              put_list(workspace, "rate", &signal->rate, 1, err) &&
              put_list(workspace, "channels", names, channels, err) &&
              put_list(workspace, "units", units, channels, err);
    output_discard(&matrices.times);
    output_discard(&matrices.values);
    return ok;
}

bool matlab_write(const Dataset *dataset, Output *output, Error *err) {
    if (!DYNAMIC_LOAD(matio, MATIO_SYMBOLS, MATIO_LIBRARY, err)) {
        return false;
    }
    const bool has_axes = !dataset->signal && dataset->table->axis_count > 0;
    Workspace workspace = {matio.Mat_CreateVer(output->temporary,
                                               has_axes ? MATLAB_EXPORT_WITH_AXES : MATLAB_EXPORT,
                                               MAT_FT_MAT5),
                           output};
    if (!workspace.file) {
        return output_failed(output, err);
    }
    bool ok = dataset->signal ? put_signal(&workspace, dataset->signal, err)
                              : put_table(&workspace, dataset->table, err);
    errno = 0;
    int status = matio.Mat_Close(workspace.file);
    return ok && check_written(&workspace, status, err);
}
