#include "formats/text_writer.h"

#include "base/json.h"
#include "base/memory.h"

#include <csv.h>

enum { FLUSH_SIZE = 64 << 10 };

/* Spreadsheets run a cell that starts with = + - or @, unless it is only signs or a number. */
static bool is_formula(const char *text) {
    const char *start = text + strspn(text, " \t\r\n");
    double number;
    return *start && strchr("=+-@", *start) && start[strspn(start, "+-/")] &&
           !number_parse(start, strlen(start), &number);
}

/* Every usual separator is quoted, since a spreadsheet splits at the one of its locale. */
static const char *spell_delimited(const char *text) {
    text = is_formula(text) ? intern_format("'%s", text) : text;
    if (!strpbrk(text, ",;\t\"\r\n")) {
        return text;
    }
    size_t size = csv_write(NULL, 0, text, strlen(text));
    OWNED char *quoted = NEW(char, size);
    return intern_bytes(quoted, csv_write(quoted, size, text, strlen(text)));
}

static const struct {
    const char *(*spell)(const char *text); /* NULL for a text that the format cannot hold */
    const char *separator;
    const char *missing;
    const char *end; /* of a row */
} dialects[] = {
    [ROWS_CSV] = {spell_delimited, ",", "", "\n"},
    [ROWS_TSV] = {spell_delimited, "\t", "", "\n"},
    [ROWS_JSON] = {json_quote, ",", "null", "}\n"},
    [ROWS_NUL] = {intern, "", "", ""},
};

static const char *spell(const RowWriter *writer, const char *text, Error *err) {
    const char *spelling = dialects[writer->format].spell(text);
    if (!spelling) {
        error_set(err, ERROR_DATA, "'%s' is not UTF-8; give acquire its --encoding", text);
    }
    return spelling;
}

static const char *spell_label(RowWriter *writer, Cell label, Error *err) {
    size_t number = (uint32_t)cell_bits(label);
    if (number >= writer->spelling_count) {
        size_t former = writer->spelling_count;
        RESERVE(writer->spellings, writer->spelling_count, number + 1);
        memset(writer->spellings + former, 0,
               (writer->spelling_count - former) * sizeof *writer->spellings);
    }
    if (!writer->spellings[number]) {
        writer->spellings[number] = spell(writer, intern_text(number), err);
    }
    return writer->spellings[number];
}

bool rows_start(RowWriter *writer, const Table *table, Error *err) {
    bool has_header = writer->format == ROWS_CSV || writer->format == ROWS_TSV;
    writer->keys = NEW(const char *, table->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        const char *name = spell(writer, table->columns[c].name, err);
        if (!name) {
            return false;
        }
        writer->keys[c] = c > 0 ? dialects[writer->format].separator : "";
        if (writer->format == ROWS_JSON) {
            writer->keys[c] = intern_format("%s%s:", c > 0 ? "," : "{", name);
        } else if (has_header) {
            buffer_printf(&writer->pending, "%s%s", writer->keys[c], name);
        }
    }
    buffer_add_text(&writer->pending, has_header ? "\n" : "");
    return true;
}

bool rows_add(RowWriter *writer, const Table *table, size_t row, Error *err) {
    Buffer *out = &writer->pending;
    size_t start = out->size;
    for (size_t c = 0; c < table->column_count; c++) {
        Cell cell = table->columns[c].cells[row];
        buffer_add_text(out, writer->keys[c]);
        if (isfinite(cell) || (isinf(cell) && writer->format != ROWS_JSON)) {
            out->size += number_format(cell, buffer_room(out, NUMBER_TEXT_SIZE));
        } else if (cell_is_label(cell)) {
            const char *spelling = spell_label(writer, cell, err);
            if (!spelling) {
                return false;
            }
            buffer_add_text(out, spelling);
        } else {
            buffer_add_text(out, dialects[writer->format].missing);
        }
        if (writer->format == ROWS_NUL) {
            buffer_add(out, "", 1);
        }
    }
    /* Readers skip an empty line, which would drop the row. */
    buffer_add_text(out, out->size == start ? "\"\"" : "");
    buffer_add_text(out, dialects[writer->format].end);
    return true;
}

bool rows_write(RowWriter *writer, const Table *table, Error *err) {
    for (size_t row = 0; row < table->row_count; row++) {
        if (!rows_add(writer, table, row, err) ||
            (writer->pending.size >= FLUSH_SIZE && !rows_flush(writer, err))) {
            return false;
        }
    }
    return true;
}

bool rows_flush(RowWriter *writer, Error *err) {
    size_t size = writer->pending.size;
    writer->pending.size = 0;
    return size == 0 || output_write(writer->output, writer->pending.bytes, size, err);
}

void rows_free(RowWriter *writer) {
    buffer_free(&writer->pending);
    free(writer->keys);
    free(writer->spellings);
}

bool csv_write_table(const Table *table, Output *output, Error *err) {
    OWNED_BY(rows_free) RowWriter writer = {.format = ROWS_CSV, .output = output};
    return rows_start(&writer, table, err) && rows_write(&writer, table, err) &&
           rows_flush(&writer, err);
}
