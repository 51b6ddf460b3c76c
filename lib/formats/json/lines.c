/* JSON lines, from a file or from a task program's pipe, which is live. */
#include "base/limits.h"
#include "formats/fields.h"
#include "formats/json/rows.h"

#include <ctype.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    Reader reader;
    JsonRows rows;
    size_t line;
} JsonLines;

static bool take_line(JsonLines *self, size_t size, Error *err) {
    Input *input = self->reader.input;
    const size_t skipped =
        field_starts(input->bytes, size, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    self->line++;
    if (size > MAX_LABEL_BYTES) {
        return FAIL_IN(input, err, "line %zu is over the limit of %d MiB", self->line,
                       MAX_LABEL_BYTES >> 20);
    }
    if (!json_rows_add(&self->rows, (const char *)input->bytes + skipped, size - skipped, err)) {
        return FAIL_WITHIN(err, "%s, line %zu", input->name, self->line);
    }
    input_consume(input, size);
    return true;
}

/* Takes the whole lines in hand, and reads more only if there are none. */
static bool read_lines(JsonLines *self, Error *err) {
    Input *input = self->reader.input;
    const size_t before = self->line;
    for (const unsigned char *end; (end = memchr(input->bytes, '\n', input->count)) != NULL;) {
        if (!take_line(self, (size_t)(end + 1 - input->bytes), err)) {
            return false;
        }
    }
    if (self->line > before || (input->ended && input->count == 0)) {
        return true;
    }
    if (input->ended && input->stopped) {
        input_warn(input, "line %zu is unfinished, and is left out", self->line + 1);
        input_consume(input, input->count);
        return true;
    }
    return input->ended || input->count > MAX_LABEL_BYTES
               ? take_line(self, input->count, err)
               : input_fill(input, input->count + 1, err);
}

static bool is_exhausted(const Input *input) {
    return input->ended && input->count == 0;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    JsonLines *self = (JsonLines *)reader;
    while (!json_rows_next(&self->rows, frame)) {
        if (is_exhausted(reader->input)) {
            *frame = (Frame){.kind = FRAME_CLOSE};
            return true;
        }
        if (!read_lines(self, err)) {
            return false;
        }
    }
    reader->progress = input_progress(reader->input);
    return true;
}

/* A finished file is read twice, first to find every key. */
static bool statistics(JsonLines *self, Error *err) {
    Reader *reader = &self->reader;
    self->rows.widens = true;
    for (Frame frame; next(reader, &frame, err);) {
        if (frame.kind == FRAME_CLOSE) {
            for (size_t i = 0; i < reader->catalogue.count; i++) {
                reader->catalogue.streams[i]->table.rows_before = 0;
            }
            self->rows.widens = false;
            self->line = 0;
            return input_rewind(reader->input, err);
        }
    }
    return false;
}

static bool read_first_row(JsonLines *self, Error *err) {
    const Reader *reader = &self->reader;
    while (reader->catalogue.count == 0 && !is_exhausted(reader->input)) {
        if (!read_lines(self, err)) {
            return false;
        }
    }
    return reader->catalogue.count > 0 || FAIL(err, "%s has no whole line", reader->name);
}

static void release(Reader *reader) {
    json_rows_free(&((JsonLines *)reader)->rows);
}

/* Whether these marks come first, with any space between them. */
static bool opens_with(const unsigned char *head, size_t size, const char *marks) {
    size_t at = field_starts(head, size, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (; *marks != '\0'; marks++, at++) {
        while (at < size && isspace(head[at])) {
            at++;
        }
        if (at == size || head[at] != (unsigned char)*marks) {
            return false;
        }
    }
    return true;
}

static bool open_lines(Reader *reader, const char *address, Error *err) {
    (void)address;
    JsonLines *self = (JsonLines *)reader;
    if (opens_with(reader->input->bytes, reader->input->count, "[")) {
        return FAIL_IN(
            reader->input, err,
            "it is one JSON list; put each object on a line of its own, as jq -c '.[]' does");
    }
    reader->next = next;
    reader->release = release;
    reader->opening.live = reader->input->live = !reader->input->regular;
    self->rows.reader = reader;
    self->rows.one_table = !isnan(reader->options.rate) && reader->options.first;
    json_rows_start(&self->rows);
    if (!(reader->input->regular ? statistics : read_first_row)(self, err)) {
        return false;
    }
    const Catalogue *catalogue = &reader->catalogue;
    const Stream *trials = catalogue_find(catalogue, "trials");
    reader->opening.main = (trials != NULL ? trials : catalogue->streams[0])->name;
    reader->is_table = trials != NULL && catalogue->count == 1;
    reader->is_results = !reader->is_table;
    return true;
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    return (opens_with(head, size, "{\"") || opens_with(head, size, "[{\"")) &&
           (!options->raw || !options->first);
}

const Format json_lines_format = {
    .name = "JSON lines",
    .recognise = recognise,
    .follows = true,
    .size = sizeof(JsonLines),
    .open = open_lines,
    .extension = "jsonl",
    .rows = ROWS_JSON,
};
