/* A JSON file that is a list of objects, as jsPsych saves it, or several such lists. The objects
 * are cut out and read one by one, so that memory does not grow with the file. */
#include "base/limits.h"
#include "formats/decoder.h"
#include "formats/json/rows.h"

#include <ctype.h>

typedef struct {
    Reader reader;
    JsonRows rows;
    bool in_list;
    size_t item;
} JsonList;

/* Of the object that the bytes start with; 0 if it does not end among them. */
static size_t object_size(const unsigned char *bytes, size_t count) {
    size_t depth = 0;
    bool in_string = false;
    for (size_t at = 0; at < count; at++) {
        if (in_string) {
            in_string = bytes[at] != '"';
            at += bytes[at] == '\\';
        } else if (bytes[at] == '}' && --depth == 0) {
            return at + 1;
        } else {
            in_string = bytes[at] == '"';
            depth += bytes[at] == '{';
        }
    }
    return 0;
}

static bool take_object(JsonList *self, Error *err) {
    Input *input = self->reader.input;
    self->item++;
    size_t size = json_rows_add_plain(&self->rows, input);
    if (size > 0) {
        input_consume(input, size);
        return true;
    }
    while ((size = object_size(input->bytes, input->count)) == 0 && !input->ended &&
           input->count <= MAX_LABEL_BYTES) {
        if (!input_fill(input, 2 * input->count, err)) {
            return false;
        }
    }
    if (size == 0 || size > MAX_LABEL_BYTES) {
        return FAIL_IN(input, err, "item %zu is cut short, or is over the limit of %d MiB",
                       self->item, MAX_LABEL_BYTES >> 20);
    }
    if (!json_rows_add(&self->rows, (const char *)input->bytes, size, err)) {
        return FAIL_WITHIN(err, "%s, item %zu", input->name, self->item);
    }
    input_consume(input, size);
    return true;
}

/* Takes an object, or one byte of what lies between them. */
static bool take_next(JsonList *self, Error *err) {
    Input *input = self->reader.input;
    const unsigned char byte = input->bytes[0];
    if (self->in_list && byte == '{') {
        return take_object(self, err);
    }
    const size_t mark = input->position == 0 ? text_start(input->bytes, input->count) : 0;
    if (byte == (self->in_list ? ']' : '[')) {
        self->in_list = !self->in_list;
    } else if (mark == 0 && !isspace(byte) && byte != ',') {
        return FAIL_IN(input, err, "item %zu is not an object; a list needs one for each row",
                       self->item + 1);
    }
    input_consume(input, size_max(mark, 1));
    return true;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    JsonList *self = (JsonList *)reader;
    Input *input = reader->input;
    while (!json_rows_next(&self->rows, frame)) {
        if (input->ended && input->count == 0) {
            *frame = (Frame){.kind = FRAME_CLOSE};
            return !self->in_list ||
                   FAIL_IN(input, err, "the list is cut short after item %zu", self->item);
        }
        while (!json_rows_are_due(&self->rows) && !(input->ended && input->count == 0)) {
            if (!input_fill(input, 1, err) || (input->count > 0 && !take_next(self, err))) {
                return false;
            }
        }
    }
    reader->progress = input_progress(input);
    return true;
}

static void release(Reader *reader) {
    json_rows_free(&((JsonList *)reader)->rows);
}

static bool open_list(Reader *reader, const char *address, Error *err) {
    (void)address;
    JsonList *self = (JsonList *)reader;
    reader->next = next;
    reader->release = release;
    json_rows_start(&self->rows, reader);
    self->rows.plain.spans_lines = true;
    if (!json_rows_find_keys(&self->rows, err)) {
        return false;
    }
    self->item = 0;
    return json_rows_describe(&self->rows, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    return json_opens_with(head, size, "[{\"", options);
}

const Format json_list_format = {
    .name = "a JSON list",
    .recognise = recognise,
    .seeks = true,
    .size = sizeof(JsonList),
    .open = open_list,
};
