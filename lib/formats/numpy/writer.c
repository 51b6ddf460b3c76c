/* NumPy's format: a table as a structured array, and a signal as a matrix. */
#include "base/buffer.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "formats/dataset.h"
#include "formats/provenance_text.h"
#include "table/cells.h"

#include <iconv.h>

enum { PREAMBLE_SIZE = 12, ALIGNMENT = 64, FLUSH_SIZE = 256 << 10, LETTER_SIZE = 4 };

/* Version 3.0 differs from 2.0 only in that its header is UTF-8. */
static bool write_header(const char *type, const char *shape, Output *output, Error *err) {
    OWNED_BY(buffer_free) Buffer header = {0};
    buffer_add(&header, "\x93NUMPY\x03\0\0\0\0\0", PREAMBLE_SIZE);
    buffer_printf(&header, "{'descr': %s, 'fortran_order': False, 'shape': (%s)}", type, shape);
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

/* In letters; 0 for a column of numbers. */
static size_t text_width(const Table *table, size_t column) {
    const Cell *cells = table->columns[column].cells;
    if (!cells_have_label(cells, table->row_count)) {
        return 0;
    }
    size_t width = 1;
    for (size_t row = 0; row < table->row_count; row++) {
        char digits[NUMBER_TEXT_SIZE];
        width = size_max(width, letter_count(cell_text(cells[row], digits)));
    }
    return width;
}

static bool add_text(Buffer *out, iconv_t to_utf32, Cell cell, size_t width, Error *err) {
    char digits[NUMBER_TEXT_SIZE];
    const char *text = cell_text(cell, digits);
    struct iovec from = output_part(text, strlen(text));
    size_t room = width * LETTER_SIZE;
    char *to = memset(buffer_room(out, room), 0, room);
    out->size += room;
    return iconv(to_utf32, (char **)&from.iov_base, &from.iov_len, &to, &room) != (size_t)-1 ||
           FAIL(err, "'%s' is not UTF-8; give acquire its --encoding", text);
}

static bool write_records(const Table *table, const size_t *widths, Output *output, Error *err) {
    OWNED_BY(buffer_free) Buffer out = {0};
    iconv_t to_utf32 = iconv_open("UTF-32LE", "UTF-8");
    if ((intptr_t)to_utf32 == -1) {
        return FAIL_SYSTEM(err, "converting text to UTF-32");
    }
    bool ok = true;
    for (size_t row = 0; ok && row < table->row_count; row++) {
        for (size_t c = 0; ok && c < table->column_count; c++) {
            const Cell *cell = &table->columns[c].cells[row];
            if (widths[c] > 0) {
                ok = add_text(&out, to_utf32, *cell, widths[c], err);
            } else {
                buffer_add(&out, cell, sizeof *cell);
            }
        }
        if (ok && (out.size >= FLUSH_SIZE || row + 1 == table->row_count)) {
            ok = output_write(output, out.bytes, out.size, err);
            out.size = 0;
        }
    }
    iconv_close(to_utf32);
    return ok;
}

static bool write_table(const Table *table, Output *output, Error *err) {
    OWNED size_t *widths = NEW(size_t, table->column_count);
    OWNED_BY(buffer_free) Buffer type = {0};
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    buffer_add_text(&type, "[");
    for (size_t c = 0; c < table->column_count; c++) {
        widths[c] = text_width(table, c);
        buffer_add_text(&type, "(");
        add_python_string(&type, name_unique(&taken, table->columns[c].name));
        buffer_printf(&type, ", '<%s'), ", widths[c] > 0 ? intern_format("U%zu", widths[c]) : "f8");
    }
    buffer_add_text(&type, "]");
    return write_header(buffer_text(&type), intern_format("%zu,", table->row_count), output, err) &&
           write_records(table, widths, output, err);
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
    return write_header("'<f8'", shape, output, err) &&
           capture_replay(capture, 1, write_rows, output, err);
}
