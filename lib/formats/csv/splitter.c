#include "formats/csv/splitter.h"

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
    splitter->unfinished = 0;
    if (splitter->failed || is_padding(splitter, bytes, size)) {
        return;
    }
    const char *text = bytes != NULL ? bytes : "";
    if (!splitter->dialect.quotes && size >= 2 && text[0] == '"' &&
        memchr(text + 1, '"', size - 1) == text + size - 1) {
        text++;
        size -= 2;
    }
    for (size_t i = 0; i < size; i++) {
        splitter->line += text[i] == '\n';
    }
    splitter->failed = !record_add_field(&splitter->record, text, size, splitter->err);
}

static void end_record(int terminator, void *context) {
    Splitter *splitter = context;
    Record *record = &splitter->record;
    const bool second_of_pair = terminator == '\n' && splitter->after_return && record->count == 0;
    splitter->after_return = terminator == '\r';
    splitter->ended_by = terminator;
    splitter->unfinished = 0;
    if (splitter->failed || second_of_pair) {
        return;
    }
    splitter->failed = !splitter->take(splitter->context, record, splitter->err);
    record_clear(record, ++splitter->line);
}

void splitter_init(Splitter *splitter, Dialect dialect, RecordTaker *take, void *context) {
    *splitter = (Splitter){
        .dialect = dialect, .take = take, .context = context, .record = {.line = 1}, .line = 1};
    csv_init(&splitter->parser, STRICT);
    csv_set_delim(&splitter->parser, (unsigned char)dialect.separator);
    csv_set_quote(&splitter->parser, dialect.quotes ? '"' : NO_QUOTE);
    csv_set_blk_size(&splitter->parser, BUFFER_STEP);
}

static bool unclosed(const Splitter *splitter, Error *err) {
    const char *first = record_field(&splitter->record, 0);
    if (strncmp(first + (first[0] == '['), "{\"", 2) == 0) {
        return FAIL(err, "line %zu looks like JSON; delete what comes before it",
                    splitter->record.line);
    }
    return FAIL(err,
                "line %zu has a field that opens with a quote and does not end with one; quote "
                "the whole field, and double the quotes inside it",
                splitter->record.line);
}

bool splitter_feed(Splitter *splitter, const char *text, size_t size, Error *err) {
    struct csv_parser *parser = &splitter->parser;
    splitter->err = err;
    splitter->unfinished += size;
    splitter->ended_by = 0;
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

void splitter_skip(Splitter *splitter, size_t lines) {
    splitter->line += lines;
    splitter->record.line = splitter->line;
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
