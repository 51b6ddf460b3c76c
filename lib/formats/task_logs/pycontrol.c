/* The .txt logs of pyControl before its version 2, whose .tsv logs are text tables. A line's first
 * letter tells what it holds:
 *
 *     I Subject ID : m1          D 1200 3          a state or an event, at 1200 ms
 *     S {"choose": 1}            P 1200 text       what the task printed
 *     E {"left": 3}              V 1200 name 0.8   a variable that was set or read
 *                                ! text            a warning or an error
 */
#include "formats/events.h"
#include "formats/fields.h"
#include "formats/reader.h"
#include "formats/task_logs/line_reader.h"

static const struct {
    const char *key;
    const char *column;
} HEADER_FIELDS[] = {{"Subject ID", "subject"}, {"Task name", "task"}, {"Start date", "date"}};

enum { EVENT_COLUMNS = 4, HEADER_COUNT = COUNT_OF(HEADER_FIELDS), MOST_CODES = 1 << 16 };

typedef struct {
    Cell label;
    Cell source;
} Meaning;

typedef struct {
    Reader reader;
    LineReader lines;
    Stream *events;
    Cell header[HEADER_COUNT];
    Dictionary codes;
    Meaning *meanings; /* of each code */
    double latest;     /* time, in seconds */
    bool warned;
} PyControl;

static void take_header(PyControl *self, char *text) {
    char *colon = strchr(text, ':');
    if (colon == NULL) {
        return;
    }
    *colon = '\0';
    const char *value = text_trim(colon + 1);
    for (size_t i = 0; i < HEADER_COUNT; i++) {
        if (strcmp(text_trim(text), HEADER_FIELDS[i].key) == 0) {
            ColumnSpellings *spellings =
                spellings_of(self->reader.options.spellings, HEADER_FIELDS[i].column, HEADER_COUNT);
            self->header[i] = spellings_note(spellings, value, strlen(value), cell_of_text(value));
        }
    }
}

/* A dictionary of names and codes, as JSON or as Python prints one. */
static bool take_codes(PyControl *self, char *text, const char *source, Error *err) {
    for (text += strspn(text, "{ "); *text == '"' || *text == '\''; text += strspn(text, ", ")) {
        const char *name = text + 1;
        char *end = strchrnul(name, *text);
        const long code = strtol(end + strspn(end, "\"': "), &text, 10);
        const size_t index = dictionary_add(&self->codes, &code, sizeof code);
        if (index == MOST_CODES) {
            break;
        }
        RESIZE(self->meanings, self->codes.count);
        self->meanings[index] =
            (Meaning){cell_label_bytes(name, (size_t)(end - name)), cell_label(source)};
    }
    return *text == '}' || FAIL(err, "it is not a whole list of %ss and their codes", source);
}

static void add_row(PyControl *self, Meaning meaning) {
    Cell row[EVENT_COLUMNS + HEADER_COUNT] = {self->latest, meaning.label, 0, meaning.source};
    memcpy(row + EVENT_COLUMNS, self->header, sizeof self->header);
    table_add_row(&self->events->table, row);
}

/* Variables that are read after the session have the time -1. */
static bool take_timed(PyControl *self, char kind, char *text, Error *err) {
    char *rest;
    const long ms = strtol(text, &rest, 10);
    if (rest == text || (*rest != ' ' && *rest != '\0')) {
        return FAIL(err, "it does not start with a time in milliseconds");
    }
    self->latest = ms >= 0 ? (double)ms / 1000 : self->latest;
    rest = text_trim(rest);
    if (kind != 'D') {
        add_row(self,
                (Meaning){cell_of_text(rest), cell_label(kind == 'P' ? "print" : "variable")});
        return true;
    }
    const long code = strtol(rest, &text, 10);
    size_t index;
    if (text == rest || *text != '\0' ||
        !dictionary_find(&self->codes, &code, sizeof code, &index)) {
        return FAIL(err, "'%.40s' is not the code of a state or an event", rest);
    }
    add_row(self, self->meanings[index]);
    return true;
}

static bool take_line(PyControl *self, char *line, Error *err) {
    const char kind = line[0];
    switch (strcspn(line, " ") == 1 ? kind : 0) {
    case 'I':
        take_header(self, line + 1);
        return true;
    case 'S':
    case 'E':
        return take_codes(self, line + 1, kind == 'S' ? "state" : "event", err);
    case 'D':
    case 'P':
    case 'V':
        return take_timed(self, kind, line + 1, err);
    case '!':
        add_row(self, (Meaning){cell_of_text(text_trim(line + 1)), cell_label("error")});
        if (!self->warned) {
            input_warn(self->reader.input, "the task reported a fault on line %zu",
                       self->lines.number);
        }
        self->warned = true;
        return true;
    default: /* a printed text may have several lines */
        if (line[0] != '\0') {
            add_row(self, (Meaning){cell_of_text(line), cell_label("print")});
        }
        return true;
    }
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    PyControl *self = (PyControl *)reader;
    Table *table = &self->events->table;
    table_drop_rows(table, table->row_count);
    while (table->row_count == 0 || !line_reader_is_dry(&self->lines)) {
        char *line;
        if (!line_reader_next(&self->lines, &line, err)) {
            return false;
        }
        if (line == NULL) {
            break;
        }
        if (!take_line(self, line, err)) {
            return FAIL_WITHIN(err, "%s, line %zu", reader->name, self->lines.number);
        }
    }
    reader->progress = input_progress(reader->input);
    *frame = table->row_count > 0 ? stream_frame(self->events, FRAME_ROWS)
                                  : (Frame){.kind = FRAME_CLOSE};
    return true;
}

static void release(Reader *reader) {
    PyControl *self = (PyControl *)reader;
    line_reader_free(&self->lines);
    dictionary_free(&self->codes);
    free(self->meanings);
}

static bool open_log(Reader *reader, const char *address, Error *err) {
    (void)address;
    PyControl *self = (PyControl *)reader;
    reader->next = next;
    reader->release = release;
    self->events = catalogue_add_table(&reader->catalogue, "events");
    reader->opening.main = self->events->name;
    reader->is_results = true;
    events_start_table(&self->events->table, false);
    for (size_t i = 0; i < HEADER_COUNT; i++) {
        table_add_column(&self->events->table, HEADER_FIELDS[i].column, "");
        self->header[i] = CELL_MISSING;
    }
    return line_reader_init(&self->lines, reader->input, reader->options.encoding, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    const size_t start = text_start(head, size);
    return field_starts(head + start, size - start, "I Experiment name") ||
           field_starts(head + start, size - start, "I Task name") ||
           field_starts(head + start, size - start, "I Subject ID");
}

const Format pycontrol_format = {
    .name = "pyControl",
    .recognise = recognise,
    .follows = true,
    .size = sizeof(PyControl),
    .open = open_log,
};
