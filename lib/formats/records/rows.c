#include "formats/records/rows.h"

#include "base/memory.h"
#include "formats/records/header.h"
#include "formats/unicode.h"

#include <strings.h>

static bool groups_thousands(const RecordSample *sample, size_t column, DecimalMark decimal) {
    for (const Record *record = sample->records; record < sample->records + sample->count;
         record++) {
        if (locale_number_is_grouped(record_field(record, column), decimal)) {
            return true;
        }
    }
    return false;
}

bool record_rows_start(RecordRows *rows, const RecordSample *sample, Error *err) {
    Reader *reader = rows->reader;
    rows->trials = reader_start_table(reader);
    Table *table = &rows->trials->table;
    if (!header_find(reader, sample, rows->decimal, table, &rows->first_line, err)) {
        return false;
    }
    footer_start(&rows->footer, table);
    rows->row = NEW(Cell, table->column_count);
    rows->spellings = NEW(ColumnSpellings *, table->column_count);
    rows->grouped = NEW(bool, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        rows->grouped[i] = groups_thousands(sample, i, rows->decimal);
        rows->spellings[i] =
            spellings_of(reader->options.spellings, table->columns[i].name, table->column_count);
    }
    return true;
}

Cell record_rows_cell(RecordRows *rows, size_t column, const char *text, size_t size) {
    Cell cell;
    if (record_rows_number(rows, column, text, size, &cell)) {
        return cell;
    }
    rows->field.size = 0;
    buffer_add(&rows->field, text, size);
    text = buffer_text(&rows->field);
    if (!is_ascii(text, size)) {
        text = unicode_tidy(text);
        size = strlen(text);
    }
    if (rows->decimal == DECIMAL_UNKNOWN && size > 1) {
        rows->decimal = locale_number_evidence(text, size, rows->separator);
    }
    cell = (rows->grouped[column] ? locale_grouped_cell : locale_number_cell)(text, size,
                                                                              rows->decimal);
    return spellings_note(rows->spellings[column], text, size, cell);
}

bool record_rows_is_plain_start(const RecordRows *rows, Cell first) {
    char unused[NUMBER_TEXT_SIZE];
    return !footer_could_start(&rows->footer, first) &&
           strcasecmp(cell_text(first, unused), rows->trials->table.columns[0].name) != 0;
}

static bool repeats_header(const Table *table, const Record *record, const Cell *cells) {
    for (size_t i = 0; i < table->column_count; i++) {
        if (!cell_is_label(cells[i]) ||
            strcasecmp(record_field(record, i), table->columns[i].name) != 0) {
            return false;
        }
    }
    return table->column_count > 1;
}

static bool check_width(RecordRows *rows, const Record *record, Error *err) {
    const size_t width = rows->trials->table.column_count;
    for (size_t i = width; i < record->count; i++) {
        if (record_field_size(record, i) > 0) {
            return FAIL(err, "line %zu has %zu fields for %zu columns; %s", record->line,
                        record->count, width,
                        rows->separator != '\0' ? "quote a field that holds the separator, or see "
                                                  "--separator and --header"
                                                : "name every column, or see --header");
        }
    }
    if (record->count > 1 && record->count < width && !rows->warned_of_short_row) {
        rows->warned_of_short_row = true;
        input_warn(rows->reader->input, "line %zu has %zu of %zu fields; the rest count as missing",
                   record->line, record->count, width);
    }
    return true;
}

bool record_rows_add(void *rows, const Record *record, Error *err) {
    RecordRows *self = rows;
    Table *table = &self->trials->table;
    /* In a table of one column, "" is a missing value, and an empty line is nothing. */
    const bool blank = record->filled == 0 && (table->column_count > 1 || record->count != 1);
    if (blank || record->line < self->first_line) {
        return true;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (self->merged == NULL || !self->merged[i]) {
            self->row[i] =
                record_rows_cell(self, i, record_field(record, i), record_field_size(record, i));
        }
    }
    if (repeats_header(table, record, self->row)) {
        return true;
    }
    if (!check_width(self, record, err)) {
        return false;
    }
    footer_add_row(&self->footer, table, record, self->row, record->line > self->latest_line + 1);
    self->latest_line = record->line;
    return true;
}

void record_rows_finish(const RecordRows *rows) {
    if (rows->footer.held.row_count > 0) {
        input_warn(rows->reader->input, "the total or note from line %zu on is left out",
                   rows->footer.line);
    }
}

Frame record_rows_frame(RecordRows *rows) {
    footer_sum_rows(&rows->footer, &rows->trials->table);
    return rows->trials->table.row_count > 0 ? stream_frame(rows->trials, FRAME_ROWS)
                                             : (Frame){.kind = FRAME_CLOSE};
}

void record_rows_free(RecordRows *rows) {
    footer_free(&rows->footer);
    buffer_free(&rows->field);
    free(rows->grouped);
    free(rows->spellings);
    free(rows->row);
}
