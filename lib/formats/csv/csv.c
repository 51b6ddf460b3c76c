/* Tables as text: CSV, TSV and their kin. */
#include "base/limits.h"
#include "base/memory.h"
#include "formats/csv/layout.h"
#include "formats/decoder.h"
#include "formats/fields.h"
#include "formats/unicode.h"

#include <strings.h>

enum {
    HEAD_BYTES = 64 << 10, /* what the layout is judged by, unless that is under HEAD_LINES */
    HEAD_LINES = 8,
    PAUSE_MS = 500,
    CHARACTER_BYTES = 4, /* at most; fewer in hand may be part of one */
};

typedef struct {
    Reader reader;
    Decoder decoder;
    Splitter splitter;
    CsvLayout layout;
    Stream *trials;
    Cell *row;
    Table footer; /* rows held back, because they are not data if nothing follows them */
    size_t footer_line;
    bool warned_of_short_row;
    bool mid_line;
    bool finished;
} Csv;

static bool repeats_header(const Table *table, const Record *record, const Cell *cells) {
    for (size_t i = 0; i < table->column_count; i++) {
        if (!cell_is_label(cells[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcasecmp(record_field(record, i), table->columns[i].name) != 0) {
            return false;
        }
    }
    return table->column_count > 1;
}

/* A note or a total, such as people and spreadsheets put under a table. */
static bool could_be_footer(const Table *table, const Record *record, Cell first) {
    static const char *const totals[] = {"total", "totals", "total:", "grand total", NULL};
    const char *text = record_field(record, 0);
    return table->column_count > 1 && cell_is_label(first) &&
           (record->count == 1 || (strchr("TtGg", text[0]) != NULL && name_among(text, totals)));
}

static Cell read_cell(Csv *csv, const Record *record, size_t field) {
    const char *text = record_field(record, field);
    size_t size = record_field_size(record, field);
    if (record->beyond_ascii && !is_ascii(text, size)) {
        text = unicode_tidy(text);
        size = strlen(text);
    }
    CsvLayout *layout = &csv->layout;
    if (layout->decimal == DECIMAL_UNKNOWN && size > 1) {
        layout->decimal = locale_number_evidence(text, size, layout->dialect.separator);
    }
    return locale_number_cell(text, size, layout->decimal);
}

static bool check_width(Csv *csv, const Record *record, Error *err) {
    const size_t width = csv->trials->table.column_count;
    for (size_t i = width; i < record->count; i++) {
        if (record_field_size(record, i) > 0) {
            return FAIL(err,
                        "line %zu has %zu fields for %zu columns; quote a field that holds the "
                        "separator, or see --separator and --header",
                        record->line, record->count, width);
        }
    }
    if (record->count > 1 && record->count < width && !csv->warned_of_short_row) {
        csv->warned_of_short_row = true;
        input_warn(csv->reader.input, "line %zu has %zu of %zu fields; the rest count as missing",
                   record->line, record->count, width);
    }
    return true;
}

static bool take_record(void *context, const Record *record, Error *err) {
    Csv *csv = context;
    Table *table = &csv->trials->table;
    /* In a table of one column, "" is a missing value, and an empty line is nothing. */
    const bool blank = record->filled == 0 && (table->column_count > 1 || record->count != 1);
    if (blank || record->line < csv->layout.first_line) {
        return true;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        csv->row[i] = read_cell(csv, record, i);
    }
    if (repeats_header(table, record, csv->row)) {
        return true;
    }
    if (!check_width(csv, record, err)) {
        return false;
    }
    if (could_be_footer(table, record, csv->row[0])) {
        csv->footer_line = csv->footer.row_count == 0 ? record->line : csv->footer_line;
        table = &csv->footer;
    } else if (csv->footer.row_count > 0) {
        table_append(table, &csv->footer, 0, csv->footer.row_count);
        table_drop_rows(&csv->footer, csv->footer.row_count);
    }
    table_add_row(table, csv->row);
    return true;
}

static bool finish(Csv *csv, Error *err) {
    csv->finished = true;
    if (csv->reader.input->stopped) {
        if (csv->mid_line) {
            input_warn(csv->reader.input, "line %zu is unfinished, and is left out",
                       csv->splitter.record.line);
        }
        return true;
    }
    if (!splitter_finish(&csv->splitter, err)) {
        return FAIL_WITHIN(err, "%s", csv->reader.name);
    }
    if (csv->footer.row_count > 0) {
        input_warn(csv->reader.input, "the total or note from line %zu on is left out",
                   csv->footer_line);
    }
    return true;
}

static bool parse_more(Csv *csv, Error *err) {
    Decoder *decoder = &csv->decoder;
    if (decoder->size == 0) {
        if (decoder->stuck) {
            return decoder_failed(decoder, csv->splitter.line, err);
        }
        return decoder->ended ? finish(csv, err) : decoder_read(decoder, err);
    }
    /* Two bytes can make a row, however many columns that has. */
    const size_t most = size_max(2 * (size_t)MAX_BATCH_CELLS / csv->footer.column_count, 4096);
    const size_t size = size_min(decoder->size, most);
    if (!splitter_feed(&csv->splitter, decoder->text, size, err)) {
        return FAIL_WITHIN(err, "%s", csv->reader.name);
    }
    csv->mid_line = decoder->text[size - 1] != '\n' && decoder->text[size - 1] != '\r';
    decoder_consume(decoder, size);
    return true;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Csv *csv = (Csv *)reader;
    Table *table = &csv->trials->table;
    table_drop_rows(table, table->row_count);
    while (table->row_count == 0 && !csv->finished) {
        if (!parse_more(csv, err)) {
            return false;
        }
    }
    reader->progress = input_progress(reader->input);
    *frame =
        table->row_count > 0 ? stream_frame(csv->trials, FRAME_ROWS) : (Frame){.kind = FRAME_CLOSE};
    return true;
}

static size_t count_lines(const Decoder *decoder) {
    size_t feeds = 0;
    size_t returns = 0;
    for (size_t i = 0; i < decoder->size; i++) {
        feeds += decoder->text[i] == '\n';
        returns += decoder->text[i] == '\r';
    }
    return size_max(feeds, returns);
}

/* A program that writes its rows as they happen is not made to wait for a full head. */
static bool read_head(Csv *csv, Error *err) {
    Decoder *decoder = &csv->decoder;
    const size_t lines_above = (size_t)csv->reader.options.header_line;
    for (size_t lines = 0; !decoder->ended && decoder->size < MAX_FRAME_BYTES / 8;) {
        if ((decoder->size >= HEAD_BYTES && lines >= lines_above + HEAD_LINES) ||
            (lines >= lines_above + 2 && decoder->input->count < CHARACTER_BYTES &&
             input_pauses(decoder->input, PAUSE_MS))) {
            break;
        }
        if (!decoder_read(decoder, err)) {
            return false;
        }
        lines = count_lines(decoder);
        if (decoder->stuck) {
            return decoder_failed(decoder, lines + 1, err);
        }
    }
    return true;
}

static void release(Reader *reader) {
    Csv *csv = (Csv *)reader;
    decoder_free(&csv->decoder);
    splitter_free(&csv->splitter);
    table_free(&csv->footer);
    free(csv->row);
}

static bool open_csv(Reader *reader, const char *address, Error *err) {
    (void)address;
    Csv *csv = (Csv *)reader;
    Decoder *decoder = &csv->decoder;
    reader->next = next;
    reader->release = release;
    csv->trials = reader_start_table(reader);
    if (!decoder_init(decoder, reader->input, reader->options.encoding, err) ||
        !read_head(csv, err) ||
        !layout_find(&csv->layout, reader, decoder->size > 0 ? decoder->text : "", decoder->size,
                     decoder->ended && !reader->input->stopped, &csv->trials->table, err)) {
        return false;
    }
    table_add_columns_of(&csv->footer, &csv->trials->table);
    csv->row = NEW(Cell, csv->footer.column_count);
    splitter_init(&csv->splitter, csv->layout.dialect, take_record, csv);
    return true;
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    return options->encoding != NULL || text_recognise(head, size);
}

/* These are written only; the reader of CSV takes tabs too. */
const Format tsv_format = {.name = "TSV", .extension = "tsv", .rows = ROWS_TSV};
const Format nul_format = {.name = "NUL-separated cells", .extension = "nul", .rows = ROWS_NUL};

const Format csv_format = {
    .name = "CSV",
    .recognise = recognise,
    .follows = true,
    .size = sizeof(Csv),
    .open = open_csv,
    .extension = "csv",
    .rows = ROWS_CSV,
};
