#include "formats/json/plain.h"

#include "base/memory.h"

/* Longer integers may not be exact as doubles. */
enum { MOST_DIGITS = 15 };

typedef struct {
    const char *at;
    const char *end;
    const Table *table;
    size_t column;
    Spellings *spellings;
} Cursor;

static bool take(Cursor *cursor, char wanted) {
    bool found = cursor->at < cursor->end && *cursor->at == wanted;
    cursor->at += found;
    return found;
}

/* Python puts a space after each colon and comma. */
static bool take_mark(Cursor *cursor, char wanted) {
    bool found = take(cursor, wanted);
    take(cursor, ' ');
    return found;
}

static bool take_word(Cursor *cursor, const char *word) {
    size_t size = strlen(word);
    bool found = size <= (size_t)(cursor->end - cursor->at) && memcmp(cursor->at, word, size) == 0;
    cursor->at += found ? size : 0;
    return found;
}

static size_t take_digits(Cursor *cursor) {
    const char *start = cursor->at;
    while (cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9') {
        cursor->at++;
    }
    return (size_t)(cursor->at - start);
}

static bool is_plain(unsigned char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
}

static bool take_key(Cursor *cursor, const char *name) {
    if (!take(cursor, '"')) {
        return false;
    }
    while (is_plain((unsigned char)*name) && take(cursor, *name)) {
        name++;
    }
    return *name == '\0' && take(cursor, '"') && take_mark(cursor, ':');
}

Cell json_string_cell(const Table *table, size_t column, Spellings *spellings, const char *text,
                      size_t size) {
    Cursor cursor = {text, text + size};
    while (take(&cursor, ' ')) {
    }
    while (cursor.end > cursor.at && cursor.end[-1] == ' ') {
        cursor.end--;
    }
    size = (size_t)(cursor.end - cursor.at);
    const Cell cell = cell_parse(cursor.at, size);
    if (!cell_is_number(cell)) {
        return cell;
    }
    return spellings_note(spellings_of(spellings, table->columns[column].name, table->column_count),
                          cursor.at, size, cell);
}

static bool take_rest_of_string(Cursor *cursor, Cell *cell) {
    const char *start = cursor->at;
    while (cursor->at < cursor->end && is_plain((unsigned char)*cursor->at)) {
        cursor->at++;
    }
    *cell = json_string_cell(cursor->table, cursor->column, cursor->spellings, start,
                             (size_t)(cursor->at - start));
    return take(cursor, '"');
}

/* RFC 8259, section 6. */
static bool take_number(Cursor *cursor, Cell *cell) {
    const char *start = cursor->at;
    take(cursor, '-');
    size_t digits = take(cursor, '0') ? 1 : take_digits(cursor);
    const char *end_of_integer = cursor->at;
    if (digits == 0 || digits > MOST_DIGITS || (take(cursor, '.') && take_digits(cursor) == 0)) {
        return false;
    }
    if (take(cursor, 'e') || take(cursor, 'E')) {
        (void)(take(cursor, '+') || take(cursor, '-'));
        take_digits(cursor);
    }
    if (!number_parse(start, (size_t)(cursor->at - start), cell)) {
        return false;
    }
    *cell = cursor->at == end_of_integer && *cell == 0 ? 0 : *cell; /* the integer -0 has no sign */
    return true;
}

static bool take_value(Cursor *cursor, Cell *cell) {
    if (take(cursor, '"')) {
        return take_rest_of_string(cursor, cell);
    }
    static const char *const words[] = {"null", "false", "true"};
    for (size_t i = 0; cursor->at<cursor->end && * cursor->at> '9' && i < COUNT_OF(words); i++) {
        if (take_word(cursor, words[i])) {
            *cell = i == 0 ? CELL_MISSING : (Cell)(i - 1);
            return true;
        }
    }
    return take_number(cursor, cell);
}

bool json_plain_row(const Table *table, Spellings *spellings, const char *line, size_t size,
                    Cell *cells) {
    Cursor cursor = {line, line + size, table, .spellings = spellings};
    for (size_t c = 0; c < table->column_count; cursor.column = ++c) {
        if (!take_mark(&cursor, c == 0 ? '{' : ',') || !take_key(&cursor, table->columns[c].name) ||
            !take_value(&cursor, &cells[c])) {
            return false;
        }
    }
    return take(&cursor, '}') && cursor.at == cursor.end && table->column_count > 0;
}
