#include "formats/json/rows.h"

#include "base/json.h"
#include "base/limits.h"
#include "base/memory.h"
#include "cli/report.h"
#include "formats/decoder.h"
#include "formats/json/plain.h"
#include "formats/unicode.h"

#include <ctype.h>

bool json_opens_with(const unsigned char *head, size_t size, const char *marks,
                     const ReadOptions *options) {
    size_t at = text_start(head, size);
    for (const char *mark = marks; *mark != '\0'; mark++, at++) {
        while (at < size && isspace(head[at])) {
            at++;
        }
        /* A pipe may so far have given only a first line. */
        if (at == size ? mark == marks : head[at] != (unsigned char)*mark) {
            return false;
        }
        at -= at == size;
    }
    return !options->raw || !options->first;
}

void json_rows_start(JsonRows *rows, Reader *reader) {
    const ReadOptions *options = &reader->options;
    rows->reader = reader;
    rows->plain.spellings = options->spellings;
    rows->one_table = !isnan(options->rate) && options->first;
    if (options->columns.count > 0 && isnan(options->rate)) {
        Table *table = &catalogue_add_table(&rows->reader->catalogue, "trials")->table;
        for (size_t i = 0; i < options->columns.count; i++) {
            table_add_column(table, options->columns.items[i], "");
        }
    }
}

/* Python writes NaN and Infinity bare, which JSON does not allow. In quotes they are read as in
 * CSV. */
static void quote_bare_words(Buffer *text, const char *line, size_t size) {
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    size_t copied = 0;
    bool in_string = false;
    text->size = 0;
    for (size_t at = 0; at < size; at += in_string && line[at] == '\\' ? 2 : 1) {
        in_string ^= line[at] == '"';
        for (size_t w = 0; !in_string && at >= copied && w < COUNT_OF(words); w++) {
            const size_t length = strlen(words[w]);
            if (line[at] == words[w][0] && length <= size - at &&
                memcmp(line + at, words[w], length) == 0) {
                buffer_add(text, line + copied, at - copied);
                buffer_printf(text, "\"%s\"", words[w]);
                copied = at + length;
            }
        }
    }
    buffer_add(text, line + copied, size - copied);
}

/* A list or an object stays as its JSON text. */
static Cell cell_of(const json_t *value, const Table *table, size_t column, Spellings *spellings) {
    static const double longest_exact = 1e15;
    if (json_is_null(value) || json_is_boolean(value)) {
        return json_is_null(value) ? CELL_MISSING : json_is_true(value);
    }
    const double number = json_as_number(value);
    if (json_is_real(value) || fabs(number) < longest_exact) {
        return number;
    }
    const char *text = json_as_text(value);
    text = is_ascii(text, strlen(text)) ? text : unicode_tidy(text);
    return json_string_cell(table, column, spellings, text, strlen(text));
}

static bool find_table(JsonRows *rows, const char *name, Stream **stream, Error *err) {
    Catalogue *catalogue = &rows->reader->catalogue;
    if (rows->one_table && strcmp(name, "trials") != 0) {
        return FAIL(err, "with --rate, every line must have the keys of the first, and no table");
    }
    *stream = catalogue_find(catalogue, name);
    if (*stream == NULL && catalogue->count == MAX_STREAMS) {
        return FAIL(err, "it has more than the limit of %d tables", MAX_STREAMS);
    }
    *stream = *stream != NULL ? *stream : catalogue_add_table(catalogue, name);
    return true;
}

static bool add_extra(JsonRows *rows, const Stream *stream, const char *key, Cell value,
                      Error *err) {
    static const char *const columns[] = {"table", "row", "key", "value"};
    Stream *extras;
    if (cell_is_missing(value)) {
        return true;
    }
    if (!find_table(rows, "extras", &extras, err)) {
        return false;
    }
    for (size_t i = extras->table.column_count; i < COUNT_OF(columns); i++) {
        table_add_column(&extras->table, columns[i], "");
    }
    const Table *table = &stream->table;
    const Cell row[] = {cell_label(stream->name),
                        (Cell)table_row_number(table, table->row_count - 1), cell_label(key),
                        value};
    table_add_row(&extras->table, row);
    if (rows->late_keys.count < MAX_COLUMNS && !names_find(&rows->late_keys, intern(key), NULL)) {
        names_add(&rows->late_keys, intern(key));
        WARN("%s: '%s' was not in the first row of %s, so it goes to the table extras; to make it "
             "a column, put it there as null",
             rows->reader->name, key, stream->name);
    }
    return true;
}

/* Keys mostly come in the order of the columns, so the search starts at `*column`. */
static bool find_column(const Table *table, const char *key, size_t *column) {
    for (size_t tried = 0; tried < table->column_count; tried++) {
        const size_t place = (*column + tried) % table->column_count;
        if (strcmp(table->columns[place].name, key) == 0) {
            *column = place;
            return true;
        }
    }
    return false;
}

/* What is wrong with a row is found before any of it is added. */
static bool check_object(json_t *object, const char *name, Error *err) {
    size_t count = 0;
    for (JsonMember member = {0}; json_next_member(object, &member);) {
        count += name[0] == '\0' || strcmp(member.key, "table") != 0;
    }
    if (count == 0 || count > MAX_COLUMNS) {
        return FAIL(err, "it has %zu keys, and a row has from 1 to %d", count, MAX_COLUMNS);
    }
    return strcmp(name, "extras") != 0 ||
           FAIL(err, "the name extras is kept for keys that come late; choose another");
}

static void note_row_of(JsonRows *rows, Stream *stream) {
    if (rows->reader->opening.live) {
        rows->oldest = rows->oldest != NULL ? rows->oldest : stream;
        rows->mixed |= stream != rows->oldest;
    }
}

static bool add_object(JsonRows *rows, json_t *object, Error *err) {
    const char *name = json_text(object, "table");
    Stream *stream;
    if (!check_object(object, name, err) ||
        !find_table(rows, name[0] != '\0' ? name : "trials", &stream, err)) {
        return false;
    }
    Table *table = &stream->table;
    const bool widens = rows->widens || table->column_count == 0;
    const size_t row = table_add_rows(table, 1);
    note_row_of(rows, stream);
    size_t column = 0;
    for (JsonMember member = {0}; json_next_member(object, &member);) {
        if (name[0] != '\0' && strcmp(member.key, "table") == 0) {
            continue;
        }
        const bool known = find_column(table, member.key, &column);
        if (!known && widens && table->column_count == MAX_COLUMNS) {
            return FAIL(err, "it has more than the limit of %d keys", MAX_COLUMNS);
        }
        if (known || widens) {
            column = known ? column : table_add_column(table, member.key, "");
            table->columns[column].cells[row] =
                cell_of(member.value, table, column, rows->reader->options.spellings);
            column++;
        } else if (!add_extra(rows, stream, member.key, cell_of(member.value, table, 0, NULL),
                              err)) {
            return false;
        }
    }
    return true;
}

static void forget_given(JsonRows *rows) {
    if (rows->given != NULL) {
        table_drop_rows(&rows->given->table, rows->given->table.row_count);
        rows->given = NULL;
    }
}

size_t json_rows_add_plain(JsonRows *rows, const Input *input) {
    forget_given(rows);
    rows->trials =
        rows->trials != NULL ? rows->trials : catalogue_find(&rows->reader->catalogue, "trials");
    if (rows->trials == NULL) {
        return 0;
    }
    rows->plain.skims = rows->widens;
    const size_t used =
        plain_object_read(&rows->plain, &rows->trials->table, (const char *)input->bytes,
                          size_min(input->count, MAX_LABEL_BYTES));
    if (used > 0) {
        note_row_of(rows, rows->trials);
    }
    return used;
}

bool json_rows_are_due(const JsonRows *rows) {
    enum { BATCH_CELLS = 1 << 15 };
    const Catalogue *catalogue = &rows->reader->catalogue;
    size_t cells = 0;
    for (size_t i = 0; i < catalogue->count; i++) {
        cells += catalogue->streams[i]->table.row_count * catalogue->streams[i]->table.column_count;
    }
    return rows->mixed || cells >= BATCH_CELLS;
}

bool json_rows_add(JsonRows *rows, const char *line, size_t size, Error *err) {
    forget_given(rows);
    while (size > 0 && isspace((unsigned char)line[size - 1])) {
        size--;
    }
    if (size == 0) {
        return true;
    }
    quote_bare_words(&rows->text, line, size);
    OWNED_BY(json_release) json_t *object = json_parse(rows->text.bytes, rows->text.size, err);
    if (!json_is_object(object)) {
        return FAIL(err, "it is not one whole JSON object in UTF-8: %.*s", (int)size_min(size, 60),
                    line);
    }
    return add_object(rows, object, err);
}

bool json_rows_next(JsonRows *rows, Frame *frame) {
    const Catalogue *catalogue = &rows->reader->catalogue;
    forget_given(rows);
    rows->given = rows->oldest;
    rows->oldest = NULL;
    rows->mixed = false;
    for (size_t i = 0; i < catalogue->count && rows->given == NULL; i++) {
        if (catalogue->streams[i]->table.row_count > 0) {
            rows->given = catalogue->streams[i];
        }
    }
    if (rows->given != NULL) {
        *frame = stream_frame(rows->given, FRAME_ROWS);
    }
    return rows->given != NULL;
}

bool json_rows_find_keys(JsonRows *rows, Error *err) {
    Reader *reader = rows->reader;
    rows->widens = true;
    for (Frame frame; reader->next(reader, &frame, err);) {
        if (frame.kind == FRAME_CLOSE) {
            for (size_t i = 0; i < reader->catalogue.count; i++) {
                reader->catalogue.streams[i]->table.rows_before = 0;
            }
            rows->widens = false;
            return input_rewind(reader->input, err);
        }
    }
    return false;
}

bool json_rows_describe(const JsonRows *rows, Error *err) {
    Reader *reader = rows->reader;
    const Catalogue *catalogue = &reader->catalogue;
    if (catalogue->count == 0) {
        return FAIL(err, "%s has no whole line", reader->name);
    }
    const Stream *trials = catalogue_find(catalogue, "trials");
    reader->opening.main = (trials != NULL ? trials : catalogue->streams[0])->name;
    reader->is_table = trials != NULL && catalogue->count == 1;
    reader->is_results = !reader->is_table;
    return true;
}

void json_rows_free(JsonRows *rows) {
    names_free(&rows->late_keys);
    buffer_free(&rows->text);
    plain_objects_free(&rows->plain);
}
