/* JSON lines, from a file or from a task program's pipe, which is live. */
#include "base/limits.h"
#include "formats/decoder.h"
#include "formats/json/rows.h"

typedef struct {
    Reader reader;
    JsonRows rows;
    size_t line;
} JsonLines;

static bool take_line(JsonLines *self, size_t size, Error *err) {
    Input *input = self->reader.input;
    const size_t skipped = text_start(input->bytes, size);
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
    while (!json_rows_are_due(&self->rows)) {
        const size_t plain = json_rows_add_plain(&self->rows, input);
        self->line += plain > 0;
        input_consume(input, plain);
        const unsigned char *end = plain == 0 ? memchr(input->bytes, '\n', input->count) : NULL;
        if (plain == 0 && end == NULL) {
            break;
        }
        if (end != NULL && !take_line(self, (size_t)(end + 1 - input->bytes), err)) {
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

static bool read_first_row(JsonLines *self, Error *err) {
    const Reader *reader = &self->reader;
    while (reader->catalogue.count == 0 && !is_exhausted(reader->input)) {
        if (!read_lines(self, err)) {
            return false;
        }
    }
    return true;
}

static void release(Reader *reader) {
    json_rows_free(&((JsonLines *)reader)->rows);
}

static bool open_lines(Reader *reader, const char *address, Error *err) {
    (void)address;
    JsonLines *self = (JsonLines *)reader;
    reader->next = next;
    reader->release = release;
    reader->opening.live = reader->input->live = !reader->input->regular;
    json_rows_start(&self->rows, reader);
    if (reader->input->regular ? !json_rows_find_keys(&self->rows, err)
                               : !read_first_row(self, err)) {
        return false;
    }
    self->line = reader->input->regular ? 0 : self->line;
    return json_rows_describe(&self->rows, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    return json_opens_with(head, size, "{\"", options);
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
