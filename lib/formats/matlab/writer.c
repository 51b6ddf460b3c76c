/* MATLAB's version 5 files, which Octave and SciPy read too. */
#include "base/buffer.h"
#include "base/dynamic.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "formats/dataset.h"
#include "formats/provenance_text.h"
#include "table/cells.h"

#include <ctype.h>
#include <errno.h>
#include <matio.h>
#include <sys/mman.h>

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
                       size_t rows, size_t columns, const void *data) {
    return matio.Mat_VarCreate(name, class, type, 2, (size_t[]){rows, columns},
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

static bool put_numbers(const Workspace *workspace, const char *name, size_t rows, size_t columns,
                        const double *values, Error *err) {
    return put(workspace, array(name, MAT_C_DOUBLE, MAT_T_DOUBLE, rows, columns, values), err);
}

static bool put_texts(const Workspace *workspace, const char *name, const Cell *cells, size_t count,
                      Error *err) {
    OWNED_BY(dictionary_free) Dictionary texts = {0};
    OWNED matvar_t **distinct = NEW(matvar_t *, count);
    OWNED matvar_t **elements = NEW(matvar_t *, count);
    for (size_t row = 0; row < count; row++) {
        const char *text = cell_name(cells[row]);
        size_t number = dictionary_add(&texts, text, strlen(text));
        if (!distinct[number]) {
            distinct[number] =
                array(NULL, MAT_C_CHAR, MAT_T_UTF8, *text ? 1 : 0, letter_count(text), text);
        }
        elements[row] = distinct[number];
    }
    bool ok = put(workspace, array(name, MAT_C_CELL, MAT_T_CELL, count, 1, elements), err);
    for (size_t number = 0; number < texts.count; number++) {
        matio.Mat_VarFree(distinct[number]);
    }
    return ok;
}

static bool put_table(const Workspace *workspace, const Table *table, Error *err) {
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    bool ok = true;
    for (size_t c = 0; ok && c < table->column_count; c++) {
        const char *name = name_unique(&taken, variable_name(table->columns[c].name));
        const Cell *cells = table->columns[c].cells;
        ok = cells_have_label(cells, table->row_count)
                 ? put_texts(workspace, name, cells, table->row_count, err)
                 : put_numbers(workspace, name, table->row_count, 1, cells, err);
    }
    return ok;
}

static bool convert(void *context, const Replay *part, Error *err) {
    Matrices *matrices = context;
    size_t size = part->block.count * sizeof(double);
    return output_write(&matrices->times, part->times, size, err) &&
           output_write(&matrices->values, part->values, size * part->signal->channel_count, err);
}

/* matio wants a whole array at once. A mapped file gives it that, and can be paged out. */
static bool put_mapped(const Workspace *workspace, const char *name, size_t rows, size_t columns,
                       const Output *file, Error *err) {
    size_t size = size_max(rows * columns * sizeof(double), 1);
    void *values = mmap(NULL, size, PROT_READ, MAP_SHARED, file->fd, 0);
    if (values == MAP_FAILED) {
        return output_failed(file, err);
    }
    bool ok = put_numbers(workspace, name, rows, columns, values, err);
    munmap(values, size);
    return ok;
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
              put_mapped(workspace, "data", channels, capture->row_count, &matrices.values, err) &&
              put_mapped(workspace, "time", 1, capture->row_count, &matrices.times, err) &&
              put_numbers(workspace, "rate", 1, 1, &signal->rate, err) &&
              put_texts(workspace, "channels", names, channels, err) &&
              put_texts(workspace, "units", units, channels, err);
    output_discard(&matrices.times);
    output_discard(&matrices.values);
    return ok;
}

bool matlab_write(const Dataset *dataset, Output *output, Error *err) {
    if (!DYNAMIC_LOAD(matio, MATIO_SYMBOLS, MATIO_LIBRARY, err)) {
        return false;
    }
    Workspace workspace = {
        matio.Mat_CreateVer(output->temporary, "MATLAB 5.0 MAT-file, from peck", MAT_FT_MAT5),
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
