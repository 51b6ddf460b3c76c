/* Tables as text: CSV, TSV and their kin. */
#include "base/limits.h"
#include "base/memory.h"
#include "formats/csv/dialect.h"
#include "formats/csv/plain.h"
#include "formats/decoder.h"

enum {
    HEAD_BYTES = 64 << 10, /* what the layout is judged by, unless that is under HEAD_LINES */
    HEAD_LINES = 8,
    PAUSE_MS = 500,
    BATCH_CELLS = 1 << 15,
    CHARACTER_BYTES = 4, /* at most; fewer in hand may be part of one */
};

typedef struct {
    Reader reader;
    Decoder decoder;
    Splitter splitter;
    PlainLines plain;
    RecordRows rows;
    size_t done; /* of the decoder's text */
    bool mid_line;
    bool finished;
} Csv;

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
    record_rows_finish(&csv->rows);
    return true;
}

static bool read_plain_lines(Csv *csv, const char *text, size_t size) {
    Splitter *splitter = &csv->splitter;
    if (splitter->ended_by != '\n' || splitter->line < csv->rows.first_line) {
        return false;
    }
    const size_t before = csv->rows.trials->table.row_count;
    const size_t used = plain_lines_read(&csv->plain, text, size);
    if (used > 0) {
        splitter_skip(splitter, csv->rows.trials->table.row_count - before);
        csv->rows.latest_line = splitter->line - 1;
        csv->done += used;
    }
    return used > 0;
}

/* The splitter gets one line at a time, so that it shows when the next is the start of a record. */
static bool split_line(Csv *csv, const char *text, size_t size, Error *err) {
    /* Two bytes can make a row, however many columns that has. */
    const size_t width = csv->rows.trials->table.column_count;
    size = size_min(size, size_max(2 * (size_t)MAX_BATCH_CELLS / width, 4096));
    const char *feed = memchr(text, '\n', size);
    size = feed != NULL ? (size_t)(feed + 1 - text) : size;
    csv->mid_line = text[size - 1] != '\n' && text[size - 1] != '\r';
    csv->done += size;
    return splitter_feed(&csv->splitter, text, size, err) ||
           FAIL_WITHIN(err, "%s", csv->reader.name);
}

/* Uses the text in hand, or as much as makes a batch. */
static bool parse_text(Csv *csv, Error *err) {
    Decoder *decoder = &csv->decoder;
    const Table *table = &csv->rows.trials->table;
    RESERVE(decoder->text, decoder->capacity, decoder->size + PLAIN_OVERREAD);
    memset(decoder->text + decoder->size, 0, PLAIN_OVERREAD);
    while (csv->done < decoder->size && table->row_count * table->column_count < BATCH_CELLS) {
        const char *text = decoder->text + csv->done;
        const size_t size = decoder->size - csv->done;
        if (!read_plain_lines(csv, text, size) && !split_line(csv, text, size, err)) {
            return false;
        }
    }
    return true;
}

static bool parse_more(Csv *csv, Error *err) {
    Decoder *decoder = &csv->decoder;
    if (csv->done < decoder->size) {
        return parse_text(csv, err);
    }
    decoder->size = csv->done = 0;
    if (decoder->stuck) {
        return decoder_failed(decoder, csv->splitter.line, err);
    }
    return decoder->ended ? finish(csv, err) : decoder_read(decoder, err);
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Csv *csv = (Csv *)reader;
    Table *table = &csv->rows.trials->table;
    table_drop_rows(table, table->row_count);
    while (table->row_count == 0 && !csv->finished) {
        if (!parse_more(csv, err)) {
            return false;
        }
    }
    reader->progress = input_progress(reader->input);
    *frame = record_rows_frame(&csv->rows);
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
    plain_lines_free(&csv->plain);
    record_rows_free(&csv->rows);
}

static bool open_csv(Reader *reader, const char *address, Error *err) {
    (void)address;
    Csv *csv = (Csv *)reader;
    Decoder *decoder = &csv->decoder;
    const ReadOptions *options = &reader->options;
    reader->next = next;
    reader->release = release;
    if (!decoder_init(decoder, reader->input, options->encoding, err) || !read_head(csv, err)) {
        return false;
    }
    const TextHead head = {decoder->size > 0 ? decoder->text : "", decoder->size,
                           decoder->ended && !reader->input->stopped};
    OWNED_BY(record_sample_free) RecordSample sample = {0};
    Dialect dialect;
    if (!dialect_find(head, options->separator, &dialect, &sample, err)) {
        return FAIL_WITHIN(err, "%s", reader->input->name);
    }
    const DecimalMark decimal =
        options->decimal != DECIMAL_UNKNOWN ? options->decimal : dialect_decimal(dialect, &sample);
    csv->rows = (RecordRows){reader, decimal, dialect.separator};
    csv->plain = (PlainLines){&csv->rows, dialect};
    splitter_init(&csv->splitter, dialect, record_rows_add, &csv->rows);
    return record_rows_start(&csv->rows, &sample, err);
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
