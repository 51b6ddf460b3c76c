/* NumPy's format: a table as a structured array, and a signal as a matrix. In a table with axes, a
 * field is an array over the axes that its column varies along. */
#include "base/buffer.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "formats/dataset.h"
#include "formats/numpy/array.h"
#include "formats/unicode.h"
#include "table/axes.h"
#include "table/cells.h"

#include <iconv.h>

enum { PREAMBLE_SIZE = 12, ALIGNMENT = 64, FLUSH_SIZE = 256 << 10, LETTER_SIZE = 4 };

/* Version 3.0 differs from 2.0 only in that its header is UTF-8. */
static bool write_header(const char *type, const char *shape, const char *comment, Output *output,
                         Error *err) {
    OWNED_BY(buffer_free) Buffer header = {0};
    buffer_add(&header, "\x93NUMPY\x03\0\0\0\0\0", PREAMBLE_SIZE);
    buffer_printf(&header, "{'descr': %s, 'fortran_order': False, 'shape': (%s)}%s", type, shape,
                  comment);
    buffer_printf(&header, "%*s\n", (int)(ALIGNMENT - 1 - header.size % ALIGNMENT), "");
    uint32_t size = (uint32_t)(header.size - PREAMBLE_SIZE);
    memcpy(header.bytes + PREAMBLE_SIZE - sizeof size, &size, sizeof size);
    return output_write(output, header.bytes, header.size, err);
}

static void add_python_string(Buffer *out, const char *text) {
    buffer_add_text(out, "'");
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || strchr("'\\", *text)) {
            buffer_printf(out, "\\x%02x", (unsigned)*text);
        } else {
            buffer_add(out, text, 1);
        }
    }
    buffer_add_text(out, "'");
}

/* A field of the records. */
typedef struct {
    const void *values;
    size_t count;   /* in each record */
    size_t size;    /* of one value, as it is stored */
    bool repeats;   /* every record has the same values */
    size_t letters; /* of a text; 0 for numbers */
} RecordField;

typedef struct {
    size_t count;
    RecordField *fields;
    Buffer type; /* as the header gives it */
    Buffer axes; /* what each field is along, as NPY_AXES describes it */
    Dictionary names;
} RecordLayout;

static size_t text_width(const Cell *cells, size_t count) {
    if (!cells || !cells_have_label(cells, count)) {
        return 0;
    }
    size_t width = 1;
    for (size_t i = 0; i < count; i++) {
        char digits[NUMBER_TEXT_SIZE];
        const char *text = cell_text(cells[i], digits);
        width = strlen(text) > width ? size_max(width, letter_count(text)) : width;
    }
    return width;
}

static void add_field(RecordLayout *record, const char *name, const char *shape,
                      RecordField field) {
    const char *number = field.size == 1 ? "|u1" : intern_format("<f%zu", field.size);
    buffer_add_text(&record->type, "(");
    add_python_string(&record->type, name_unique(&record->names, name));
    buffer_printf(&record->type, ", '%s'%s), ",
                  field.letters > 0 ? intern_format("<U%zu", field.letters) : number,
                  *shape ? intern_format(", (%s)", shape) : "");
    record->fields[record->count++] = field;
}

static void add_column(RecordLayout *record, const Table *table, const Column *column) {
    OWNED_BY(buffer_free) Buffer shape = {0};
    for (size_t a = 0; a < table->axis_count; a++) {
        if (column->along >> a & 1) {
            buffer_printf(&shape, "%zu,", table->axes[a].size);
        }
    }
    size_t count = 0;
    size_t width = table_width(table, column->along);
    const Cell *cells = captured_cells(table, column, &count);
    add_field(record, column->name, buffer_text(&shape),
              (RecordField){cells ? (const void *)cells : column->codes, width,
                            cells ? sizeof(Cell) : table_row_bytes(table, column) / width,
                            column->storage == STORED_AXIS, text_width(cells, count)});
    buffer_printf(&record->axes, " %s%u%s", column->storage == STORED_AXIS ? "=" : "",
                  column->along, column->level_count > 0 ? " -" : "");
    if (column->level_count > 0) {
        add_field(record, intern_format("%s_levels", column->name),
                  intern_format("%zu,", column->level_count),
                  (RecordField){column->levels, column->level_count, sizeof(Cell), true,
                                text_width(column->levels, column->level_count)});
    }
}

static bool add_text(Buffer *out, iconv_t to_utf32, Cell cell, size_t width, Error *err) {
    char digits[NUMBER_TEXT_SIZE];
    const char *text = cell_text(cell, digits);
    struct iovec from = output_part(text, strlen(text));
    size_t room = width * LETTER_SIZE;
    char *to = memset(buffer_room(out, room), 0, room);
    out->size += room;
    if (is_ascii(text, from.iov_len)) {
        for (size_t i = 0; i < from.iov_len; i++) {
            to[i * LETTER_SIZE] = text[i];
        }
        return true;
    }
    return iconv(to_utf32, (char **)&from.iov_base, &from.iov_len, &to, &room) != (size_t)-1 ||
           FAIL(err, "'%s' is not UTF-8; give acquire its --encoding", text);
}

static bool add_values(Buffer *out, iconv_t to_utf32, const RecordField *field, size_t row,
                       Error *err) {
    size_t size = field->count * field->size;
    const void *values = (const char *)field->values + (field->repeats ? 0 : row * size);
    bool ok = true;
    for (size_t i = 0; ok && field->letters > 0 && i < field->count; i++) {
        ok = add_text(out, to_utf32, ((const Cell *)values)[i], field->letters, err);
    }
    buffer_add(out, values, field->letters > 0 ? 0 : size);
    return ok;
}

static bool write_records(const RecordLayout *record, const Table *table, Output *output,
                          Error *err) {
    size_t row_count = table->row_count;
    OWNED_BY(buffer_free) Buffer out = {0};
    iconv_t to_utf32 = iconv_open("UTF-32LE", "UTF-8");
    if ((intptr_t)to_utf32 == -1) {
        return FAIL_SYSTEM(err, "converting text to UTF-32");
    }
    bool ok = true;
    for (size_t row = 0; ok && row < row_count; row++) {
        for (size_t i = 0; ok && i < record->count; i++) {
            ok = add_values(&out, to_utf32, &record->fields[i], row, err);
            if (ok && (out.size >= FLUSH_SIZE || row + 1 == row_count)) {
                ok = output_write(output, out.bytes, out.size, err);
                out.size = 0;
            }
        }
        for (size_t c = 0; table->axis_count > 0 && c < table->column_count; c++) {
            captured_release(table, &table->columns[c], row);
        }
    }
    iconv_close(to_utf32);
    return ok;
}

/* A lone block, such as a mean map, has no dimension for its rows. */
static bool write_table(const Table *table, Output *output, Error *err) {
    RecordLayout record = {.fields = NEW(RecordField, 2 * table->column_count)};
    bool is_lone = table->row_count == 1;
    for (size_t c = 0; c < table->column_count; c++) {
        add_column(&record, table, &table->columns[c]);
        is_lone &= table->columns[c].along != 0;
    }
    bool ok =
        write_header(intern_format("[%s]", buffer_text(&record.type)),
                     is_lone ? "" : intern_format("%zu,", table->row_count),
                     table->axis_count > 0 ? intern_format(NPY_AXES "%s", buffer_text(&record.axes))
                                           : "",
                     output, err) &&
        write_records(&record, table, output, err);
    free(record.fields);
    buffer_free(&record.type);
    buffer_free(&record.axes);
    dictionary_free(&record.names);
    return ok;
}

static bool write_rows(void *output, const Replay *part, Error *err) {
    size_t channels = part->signal->channel_count;
    OWNED double *rows = NEW(double, part->block.count *(channels + 1));
    for (size_t row = 0; row < part->block.count; row++) {
        double *to = rows + row * (channels + 1);
        to[0] = part->times[row];
        memcpy(to + 1, part->values + row * channels, channels * sizeof *to);
    }
    return output_write(output, rows, part->block.count * (channels + 1) * sizeof *rows, err);
}

bool npy_write(const Dataset *dataset, Output *output, Error *err) {
    const Capture *capture = dataset->signal;
    if (!capture) {
        return write_table(dataset->table, output, err);
    }
    const char *shape =
        intern_format("%zu, %zu", capture->row_count, capture->signal->channel_count + 1);
    return write_header("'<f8'", shape, "", output, err) &&
           capture_replay(capture, 1, write_rows, output, err);
}
