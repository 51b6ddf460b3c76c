/* MATLAB's version 5 files, which Octave and SciPy read too. */
#include "base/buffer.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "formats/dataset.h"
#include "formats/matlab/level5.h"
#include "formats/unicode.h"
#include "table/axes.h"
#include "table/cells.h"

#include <ctype.h>
#include <libdeflate.h>

enum {
    LONGEST_NAME = 56,             /* MATLAB allows 63 letters, and a number may have to follow */
    MOST_BYTES = INT32_MAX - 1024, /* of a variable */
};

/* An array, but for its values. The first dimension runs fastest. */
typedef struct {
    const char *name;
    Storage storage;
    size_t rank;
    size_t sizes[MAX_AXES + 1];
} MatHeading;

static MatHeading matrix(const char *name, size_t rows, size_t columns) {
    return (MatHeading){name, STORED_CELLS, 2, {rows, columns}};
}

static size_t value_count(const MatHeading *heading) {
    size_t count = 1;
    for (size_t i = 0; i < heading->rank; i++) {
        count *= heading->sizes[i];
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

static size_t padding(size_t size) {
    return -size % MAT_TAG_BYTES;
}

static void add_tag(Buffer *out, uint32_t type, size_t size) {
    buffer_add(out, (uint32_t[]){type, (uint32_t)size}, MAT_TAG_BYTES);
}

static void add_element(Buffer *out, uint32_t type, const void *bytes, size_t size) {
    if (size > 0 && size <= sizeof(uint32_t)) {
        buffer_add(out, &(uint32_t){type | (uint32_t)size << 16}, sizeof(uint32_t));
    } else {
        add_tag(out, type, size);
    }
    buffer_add(out, bytes, size);
    buffer_add(out, (char[MAT_TAG_BYTES]){0}, padding(out->size));
}

/* Starts an array in the empty buffer. */
static void add_heading(Buffer *out, const MatHeading *heading, uint32_t class) {
    uint32_t sizes[MAX_AXES + 1];
    for (size_t i = 0; i < heading->rank; i++) {
        sizes[i] = (uint32_t)heading->sizes[i];
    }
    add_tag(out, MI_MATRIX, 0);
    add_element(out, MI_UINT32, (uint32_t[]){class, 0}, 2 * sizeof(uint32_t));
    add_element(out, MI_INT32, sizes, heading->rank * sizeof *sizes);
    add_element(out, MI_INT8, heading->name, strlen(heading->name));
}

/* Fills in the size of that array, of which `more` bytes are still to come. */
static void set_size(Buffer *out, size_t more) {
    const uint32_t size = (uint32_t)(out->size - MAT_TAG_BYTES + more);
    memcpy(out->bytes + sizeof size, &size, sizeof size);
}

static bool check_size(const MatHeading *heading, size_t size, Error *err) {
    return size <= MOST_BYTES || FAIL(err,
                                      "'%s' is over MATLAB's limit of 2 GB for a variable; "
                                      "downsample it, take a part with --where, or write NWB",
                                      heading->name);
}

static size_t value_size(const MatHeading *heading) {
    return heading->storage == STORED_CELLS    ? sizeof(Cell)
           : heading->storage == STORED_FLOATS ? sizeof(float)
                                               : 1;
}

/* The caller then writes the values, and ends the array. */
static bool start_numbers(Output *output, const MatHeading *heading, Error *err) {
    static const struct {
        uint32_t class;
        uint32_t type;
    } kinds[] = {[STORED_CELLS] = {MX_DOUBLE, MI_DOUBLE},
                 [STORED_FLOATS] = {MX_SINGLE, MI_SINGLE},
                 [STORED_CODES] = {MX_UINT8, MI_UINT8}};
    const size_t size = value_count(heading) * value_size(heading);
    OWNED_BY(buffer_free) Buffer out = {0};
    add_heading(&out, heading, kinds[heading->storage].class);
    add_tag(&out, kinds[heading->storage].type, size);
    set_size(&out, size + padding(size));
    return check_size(heading, size, err) && output_write(output, out.bytes, out.size, err);
}

static bool end_numbers(Output *output, const MatHeading *heading, Error *err) {
    return output_write(output, (char[MAT_TAG_BYTES]){0},
                        padding(value_count(heading) * value_size(heading)), err);
}

/* Each text of a cell array takes 56 bytes or more, and most are repeats. */
static bool put_packed(Output *output, const Buffer *array, Error *err) {
    struct libdeflate_compressor *packer = libdeflate_alloc_compressor(1);
    if (packer == NULL) {
        memory_exhausted();
    }
    const size_t room = libdeflate_zlib_compress_bound(packer, array->size);
    OWNED_BY(buffer_free) Buffer out = {0};
    add_tag(&out, MI_COMPRESSED, 0);
    out.size +=
        libdeflate_zlib_compress(packer, array->bytes, array->size, buffer_room(&out, room), room);
    libdeflate_free_compressor(packer);
    set_size(&out, 0);
    return output_write(output, out.bytes, out.size, err);
}

static Buffer text_array(Cell cell) {
    const char *text = cell_name(cell);
    const MatHeading heading = matrix("", *text ? 1 : 0, letter_count(text));
    Buffer array = {0};
    add_heading(&array, &heading, MX_CHAR);
    add_element(&array, MI_UTF8, text, strlen(text));
    set_size(&array, 0);
    return array;
}

static bool put_texts(Output *output, const MatHeading *heading, const Cell *cells, Error *err) {
    const size_t count = value_count(heading);
    OWNED_BY(dictionary_free) Dictionary seen = {0};
    OWNED Buffer *texts = NEW(Buffer, count);
    OWNED_BY(buffer_free) Buffer array = {0};
    add_heading(&array, heading, MX_CELL);
    for (size_t i = 0; i < count && array.size <= MOST_BYTES; i++) {
        Buffer *text = &texts[dictionary_add(&seen, &cells[i], sizeof *cells)];
        *text = text->size > 0 ? *text : text_array(cells[i]);
        buffer_add(&array, text->bytes, text->size);
    }
    for (size_t i = 0; i < seen.count; i++) {
        buffer_free(&texts[i]);
    }
    set_size(&array, 0);
    return check_size(heading, array.size, err) && put_packed(output, &array, err);
}

static bool put_list(Output *output, const char *name, const Cell *cells, size_t count,
                     Error *err) {
    const MatHeading heading = matrix(name, count, 1);
    return cells_have_label(cells, count)
               ? put_texts(output, &heading, cells, err)
               : start_numbers(output, &heading, err) &&
                     output_write(output, cells, count * sizeof *cells, err);
}

/* Where each value of a block comes from, once its first axis runs fastest. The caller frees it. */
static uint32_t *transposed_order(const MatHeading *heading, size_t width) {
    uint32_t *sources = NEW(uint32_t, width);
    for (size_t i = 0; i < width; i++) {
        for (size_t a = 0, rest = i; a + 1 < heading->rank; rest /= heading->sizes[a++]) {
            sources[i] = (uint32_t)(sources[i] * heading->sizes[a] + rest % heading->sizes[a]);
        }
    }
    return sources;
}

/* Codes count from 1, as MATLAB's indices do. */
static void add_transposed(Buffer *out, const Column *column, size_t first, const uint32_t *sources,
                           size_t width, size_t size) {
    void *to = buffer_room(out, width * size);
    out->size += width * size;
    for (size_t i = 0; column->storage == STORED_CELLS && i < width; i++) {
        ((Cell *)to)[i] = column->cells[first + sources[i]];
    }
    for (size_t i = 0; column->storage == STORED_FLOATS && i < width; i++) {
        ((float *)to)[i] = column->floats[first + sources[i]];
    }
    for (size_t i = 0; column->storage == STORED_CODES && i < width; i++) {
        ((uint8_t *)to)[i] =
            (uint8_t)(column->codes[first + sources[i]] + (column->level_count > 0));
    }
}

/* The axes in their order, and then the rows. An axis that it does not vary along has size 1. */
static bool put_blocks(Output *output, const char *name, const Table *table, const Column *column,
                       Error *err) {
    enum { FLUSH_BYTES = 256 << 10 };
    MatHeading heading = {name, column->storage, table->axis_count + 1};
    for (size_t a = 0; a < table->axis_count; a++) {
        heading.sizes[a] = table_width(table, column->along & 1U << a);
    }
    heading.sizes[table->axis_count] = table->row_count;
    const size_t width = table_width(table, column->along);
    const bool texts =
        column->storage == STORED_CELLS && cells_have_label(column->cells, value_count(&heading));
    OWNED uint32_t *sources = transposed_order(&heading, width);
    OWNED_BY(buffer_free) Buffer out = {0};
    bool ok = texts || start_numbers(output, &heading, err);
    for (size_t row = 0; ok && row < table->row_count; row++) {
        add_transposed(&out, column, row * width, sources, width, value_size(&heading));
        captured_release(table, column, row);
        if (!texts && (out.size >= FLUSH_BYTES || row + 1 == table->row_count)) {
            ok = output_write(output, out.bytes, out.size, err);
            out.size = 0;
        }
    }
    return ok && (texts ? put_texts(output, &heading, (const Cell *)out.bytes, err)
                        : end_numbers(output, &heading, err));
}

static bool put_table(Output *output, const Table *table, Error *err) {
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
                 ? put_blocks(output, name, table, column, err)
                 : put_list(output, name, cells, count, err);
        if (ok && column->level_count > 0) {
            ok = put_list(output, name_unique(&taken, intern_format("%s_levels", name)),
                          column->levels, column->level_count, err);
        }
    }
    return ok && (table->axis_count == 0 || put_list(output, name_unique(&taken, "dimensions"),
                                                     dimensions, table->axis_count + 1, err));
}

static bool put_samples(void *output, const Replay *part, Error *err) {
    return output_write(output, part->values,
                        part->block.count * part->signal->channel_count * sizeof(double), err);
}

static bool put_times(Output *output, const Capture *capture, Error *err) {
    enum { STEP = 1 << 15 };
    OWNED double *times = NEW(double, STEP);
    bool ok = true;
    for (size_t s = 0; s < capture->stretch_count; s++) {
        const Block *stretch = &capture->stretches[s];
        for (size_t first = 0; ok && first < stretch->count; first += STEP) {
            const size_t count = size_min(STEP, stretch->count - first);
            for (size_t i = 0; i < count; i++) {
                times[i] = block_time(stretch, capture->signal, first + i);
            }
            ok = output_write(output, times, count * sizeof *times, err);
        }
    }
    return ok;
}

static bool put_signal(Output *output, const Capture *capture, Error *err) {
    const Signal *signal = capture->signal;
    size_t channels = signal->channel_count;
    OWNED Cell *names = NEW(Cell, channels);
    OWNED Cell *units = NEW(Cell, channels);
    for (size_t c = 0; c < channels; c++) {
        names[c] = cell_label(signal->channels[c].name);
        units[c] = cell_label(signal->channels[c].unit);
    }
    const MatHeading data = matrix("data", channels, capture->row_count);
    const MatHeading time = matrix("time", 1, capture->row_count);
    return start_numbers(output, &data, err) &&
           capture_replay(capture, 1, put_samples, output, err) &&
           start_numbers(output, &time, err) && put_times(output, capture, err) &&
           put_list(output, "rate", &signal->rate, 1, err) &&
           put_list(output, "channels", names, channels, err) &&
           put_list(output, "units", units, channels, err);
}

bool matlab_write(const Dataset *dataset, Output *output, Error *err) {
    enum { TEXT_BYTES = 116 };
    const bool has_axes = !dataset->signal && dataset->table->axis_count > 0;
    OWNED_BY(buffer_free) Buffer header = {0};
    buffer_printf(&header, "%-*s", TEXT_BYTES, has_axes ? MATLAB_EXPORT_WITH_AXES : MATLAB_EXPORT);
    buffer_add(&header, (char[MAT_AT_VERSION - TEXT_BYTES]){0}, MAT_AT_VERSION - TEXT_BYTES);
    buffer_add(&header, MAT_VERSION_5, MAT_HEADER_BYTES - MAT_AT_VERSION);
    return output_write(output, header.bytes, header.size, err) &&
           (dataset->signal ? put_signal(output, dataset->signal, err)
                            : put_table(output, dataset->table, err));
}
