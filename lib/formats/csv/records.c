#include "formats/csv/records.h"

#include "base/limits.h"
#include "base/memory.h"

#include <string.h>

enum {
    LENIENT = CSV_REPALL_NL | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL,
    STRICT = LENIENT | CSV_STRICT,
    NO_QUOTE = 0xff, /* a byte that UTF-8 never holds */
    BUFFER_STEP = 64 << 10,
};

/* Between spaces: nothing, or the # that NumPy puts before a header. */
static bool is_padding(const Splitter *splitter, const char *text, size_t size) {
    return splitter->dialect.separator == ' ' &&
           (text == NULL || (splitter->record.count == 0 && size == 1 && text[0] == '#'));
}

static void add_field(void *bytes, size_t size, void *context) {
    Splitter *splitter = context;
    Record *record = &splitter->record;
    splitter->unfinished = 0;
    if (splitter->failed || is_padding(splitter, bytes, size)) {
        return;
    }
    const size_t start = record->starts[record->count];
    if (record->count == MAX_COLUMNS || size > MAX_LABEL_BYTES || start > MAX_FRAME_BYTES / 2) {
        error_set(splitter->err, ERROR_DATA,
                  "line %zu is too long: the limits are %d fields, %d MiB a field and %d MiB a row",
                  record->line, MAX_COLUMNS, MAX_LABEL_BYTES >> 20, MAX_FRAME_BYTES >> 21);
        splitter->failed = true;
        return;
    }
    if (record->count + 2 > splitter->field_capacity || start + size >= splitter->text_capacity) {
        RESERVE(record->starts, splitter->field_capacity, record->count + 2);
        RESERVE(record->text, splitter->text_capacity, start + size + 1);
    }
    const char *from = bytes != NULL ? bytes : "";
    if (!splitter->dialect.quotes && size >= 2 && from[0] == '"' &&
        memchr(from + 1, '"', size - 1) == from + size - 1) {
        from++;
        size -= 2;
    }
    /* Fixed-width exports pad with NULs. */
    size_t end = start;
    char *text = record->text;
    for (size_t i = 0; i < size; i++) {
        const char c = from[i];
        if ((signed char)c <= ' ') {
            splitter->line += c == '\n';
            record->beyond_ascii |= (signed char)c < 0;
            if (c == '\0' || (c == ' ' && end == start)) {
                continue;
            }
        }
        text[end++] = c;
    }
    while (end > start && record->text[end - 1] == ' ') {
        end--;
    }
    record->text[end] = '\0';
    record->filled += end > start;
    record->starts[++record->count] = end + 1;
}

static void end_record(int terminator, void *context) {
    Splitter *splitter = context;
    Record *record = &splitter->record;
    const bool second_of_pair = terminator == '\n' && splitter->after_return && record->count == 0;
    splitter->after_return = terminator == '\r';
    splitter->unfinished = 0;
    if (splitter->failed || second_of_pair) {
        return;
    }
    splitter->failed = !splitter->take(splitter->context, record, splitter->err);
    record->count = record->filled = 0;
    record->beyond_ascii = false;
    record->line = ++splitter->line;
}

void splitter_init(Splitter *splitter, Dialect dialect,
                   bool (*take)(void *context, const Record *record, Error *err), void *context) {
    *splitter = (Splitter){.dialect = dialect,
                           .take = take,
                           .context = context,
                           .record = {.line = 1, .starts = NEW(size_t, 1)},
                           .field_capacity = 1,
                           .line = 1};
    csv_init(&splitter->parser, STRICT);
    csv_set_delim(&splitter->parser, (unsigned char)dialect.separator);
    csv_set_quote(&splitter->parser, dialect.quotes ? '"' : NO_QUOTE);
    csv_set_blk_size(&splitter->parser, BUFFER_STEP);
}

static bool unclosed(const Splitter *splitter, Error *err) {
    return FAIL(err,
                "line %zu has a field that opens with a quote and does not end with one; quote "
                "the whole field, and double the quotes inside it",
                splitter->record.line);
}

bool splitter_feed(Splitter *splitter, const char *text, size_t size, Error *err) {
    struct csv_parser *parser = &splitter->parser;
    splitter->err = err;
    splitter->unfinished += size;
    for (size_t done = 0; done < size;) {
        done += csv_parse(parser, text + done, size - done, add_field, end_record, splitter);
        if (splitter->failed) {
            return false;
        }
        if (done < size && csv_error(parser) != CSV_EPARSE) {
            memory_exhausted();
        }
        if (done < size && text[done] != '"') {
            return unclosed(splitter, err);
        }
        /* Strictness is wanted only for a quoted field that goes wrong, which could swallow rows.
         * A quote within a plain field, as in 5" screen, is text. */
        if (done < size) {
            csv_set_opts(parser, LENIENT);
            done += csv_parse(parser, text + done, 1, add_field, end_record, splitter);
            csv_set_opts(parser, STRICT);
        }
    }
    return splitter->unfinished <= MAX_LABEL_BYTES ||
           FAIL(err, "line %zu has a field of over %d MiB; is a closing quote missing?",
                splitter->record.line, MAX_LABEL_BYTES >> 20);
}

bool splitter_finish(Splitter *splitter, Error *err) {
    splitter->err = err;
    if (csv_fini(&splitter->parser, add_field, end_record, splitter) != 0) {
        return unclosed(splitter, err);
    }
    return !splitter->failed;
}

void splitter_free(Splitter *splitter) {
    csv_free(&splitter->parser);
    record_free(&splitter->record);
}

Record record_copy(const Record *record) {
    Record copy = *record;
    const size_t size = record->starts[record->count];
    copy.starts = NEW(size_t, record->count + 1);
    copy.text = NEW(char, size + 1);
    memcpy(copy.starts, record->starts, (record->count + 1) * sizeof *copy.starts);
    if (size > 0) {
        memcpy(copy.text, record->text, size);
    }
    return copy;
}

void record_free(Record *record) {
    free(record->starts);
    free(record->text);
}
