#include "formats/json/plain.h"

#include "base/decimal.h"
#include "base/memory.h"

#include <ctype.h>
#include <endian.h>

enum {
    MARGIN = 32, /* bytes that may be read past the cursor's end */
};

struct QuotedKey {
    size_t size;      /* of the name, which is SIZE_MAX if it would have escapes */
    KnownField start; /* its first bytes and any closing quote */
};

typedef struct {
    const char *at;
    const char *end;
    bool spans_lines;
} Cursor;

static const uint64_t EACH_BYTE = UINT64_C(0x0101010101010101);

/* The high bit is set in the first byte that is under `limit`, and perhaps in later ones. */
static inline uint64_t bytes_under(uint64_t word, uint64_t limit) {
    return (word - limit * EACH_BYTE) & ~word & 0x80 * EACH_BYTE;
}

/* The next byte that is one of the two, under `limit`, or not ASCII. */
static inline const char *find_stop(const char *at, const char *end, uint8_t one, uint8_t other,
                                    uint8_t limit) {
    for (uint64_t word; at < end; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        const uint64_t stops = bytes_under(word ^ one * EACH_BYTE, 1) |
                               bytes_under(word ^ other * EACH_BYTE, 1) | bytes_under(word, limit) |
                               (word & 0x80 * EACH_BYTE);
        if (stops != 0) {
            return at + __builtin_ctzll(stops) / 8;
        }
    }
    return at;
}

static inline void skip_spaces(Cursor *cursor) {
    while ((unsigned char)*cursor->at <= ' ' && cursor->at < cursor->end &&
           (*cursor->at == ' ' || *cursor->at == '\t' || *cursor->at == '\r' ||
            (*cursor->at == '\n' && cursor->spans_lines))) {
        cursor->at++;
    }
}

static inline bool take_mark(Cursor *cursor, char mark) {
    if (*cursor->at != mark) {
        skip_spaces(cursor);
    }
    if (*cursor->at != mark || cursor->at >= cursor->end) {
        return false;
    }
    cursor->at++;
    return true;
}

static void quote_keys(PlainObjects *plain, const Table *table) {
    RESIZE(plain->keys, table->column_count);
    RESIZE(plain->cells, table->column_count);
    for (; plain->key_count < table->column_count; plain->key_count++) {
        const char *name = table->columns[plain->key_count].name;
        char start[KNOWN_TEXT + 1] = "";
        const size_t size = strlen(name);
        bool is_plain = strcmp(name, "table") != 0; /* that key may name another table */
        for (size_t i = 0; i < size; i++) {
            is_plain &= name[i] >= ' ' && name[i] <= '~' && name[i] != '"' && name[i] != '\\';
        }
        for (size_t i = 0; i <= size && i < KNOWN_TEXT; i++) {
            start[i] = (char)(i < size ? name[i] : '"');
        }
        plain->keys[plain->key_count] =
            (QuotedKey){is_plain ? size : SIZE_MAX, known_field_of(start, strlen(start), 0)};
    }
}

/* Keys mostly come in the order of the columns, so the search starts at `*column`. */
static inline bool take_key(Cursor *cursor, const PlainObjects *plain, const Table *table,
                            size_t *column) {
    const char *at = cursor->at;
    for (size_t tried = 0; tried < plain->key_count; tried++, ++*column) {
        *column = *column < plain->key_count ? *column : 0;
        const QuotedKey *key = &plain->keys[*column];
        const bool is_short = key->size < KNOWN_TEXT;
        if (key->size < (size_t)(cursor->end - at) &&
            known_field_is(&key->start,
                           known_field_of(at, is_short ? key->size + 1 : KNOWN_TEXT, 0)) &&
            (is_short ||
             (at[key->size] == '"' && memcmp(at, table->columns[*column].name, key->size) == 0))) {
            cursor->at += key->size + 1;
            return true;
        }
    }
    return false;
}

/* Moves past what would be a plain value, without checking any but a string. */
static inline bool skip_value(Cursor *cursor) {
    const char *start = cursor->at;
    if (*start == '"') {
        cursor->at = find_stop(start + 1, cursor->end, '"', '\\', ' ');
        return *cursor->at++ == '"';
    }
    cursor->at = find_stop(start, cursor->end, ',', '}', ' ' + 1);
    return cursor->at > start && *start != '{' && *start != '[';
}

Cell json_string_cell(const Table *table, size_t column, Spellings *spellings, const char *text,
                      size_t size) {
    for (; size > 0 && text[0] == ' '; size--) {
        text++;
    }
    while (size > 0 && text[size - 1] == ' ') {
        size--;
    }
    const Cell cell = cell_parse(text, size);
    if (!cell_is_number(cell)) {
        return cell;
    }
    return spellings_note(spellings_of(spellings, table->columns[column].name, table->column_count),
                          text, size, cell);
}

/* RFC 8259, section 6, is stricter than C about zeros, signs and points. */
static bool parse_number(const char *text, size_t size, Cell *cell) {
    const char *digits = text + (*text == '-');
    const char *end = text + size;
    if (!isdigit((unsigned char)digits[0]) ||
        (digits[0] == '0' && isdigit((unsigned char)digits[1])) || end[-1] == '.') {
        return false;
    }
    if (!decimal_read(text, size, '.', cell)) {
        const char *point = memchr(text, '.', size);
        const bool is_real = point != NULL ? isdigit((unsigned char)point[1])
                                           : memchr(text, 'e', size) || memchr(text, 'E', size);
        return is_real && number_parse(text, size, cell);
    }
    *cell = size == 2 && *cell == 0 ? 0 : *cell; /* the integer -0 has no sign */
    return true;
}

static bool parse_value(const PlainObjects *plain, const Table *table, size_t column,
                        const char *text, size_t size, Cell *cell) {
    static const char *const words[] = {"null", "false", "true"};
    if (*text == '"') {
        *cell = json_string_cell(table, column, plain->spellings, text + 1, size - 2);
        return true;
    }
    for (size_t i = 0; *text > '9' && i < COUNT_OF(words); i++) {
        if (size == strlen(words[i]) && memcmp(text, words[i], size) == 0) {
            *cell = i == 0 ? CELL_MISSING : (Cell)(i - 1);
            return true;
        }
    }
    return parse_number(text, size, cell);
}

static inline bool read_value(PlainObjects *plain, const Table *table, size_t column,
                              const char *text, size_t size) {
    Cell *cell = &plain->cells[column];
    if (size > KNOWN_TEXT || !known_fields_suit(plain->known, column, table->rows_before)) {
        return parse_value(plain, table, column, text, size, cell);
    }
    KnownField field = known_field_of(text, size, column);
    KnownField *place = known_fields_place(plain->known, field);
    if (!known_field_is(place, field)) {
        plain->known->misses[column]++;
        if (!parse_value(plain, table, column, text, size, &field.cell)) {
            return false;
        }
        *place = field;
    }
    *cell = place->cell;
    return true;
}

size_t plain_object_read(PlainObjects *plain, Table *table, const char *text, size_t size) {
    if (size <= MARGIN) {
        return 0;
    }
    plain->known = plain->known != NULL ? plain->known : NEW(KnownFields, 1);
    if (plain->key_count < table->column_count) {
        quote_keys(plain, table);
    }
    for (size_t c = 0; c < table->column_count; c++) {
        plain->cells[c] = CELL_MISSING;
    }
    Cursor cursor = {text, text + size - MARGIN, plain->spans_lines};
    for (size_t column = 0; take_mark(&cursor, column == 0 ? '{' : ','); column++) {
        if (!take_mark(&cursor, '"') || !take_key(&cursor, plain, table, &column) ||
            !take_mark(&cursor, ':')) {
            return 0;
        }
        skip_spaces(&cursor);
        const char *value = cursor.at;
        if (!skip_value(&cursor) || cursor.at >= cursor.end ||
            (!plain->skims &&
             !read_value(plain, table, column, value, (size_t)(cursor.at - value)))) {
            return 0;
        }
        if (*cursor.at != ',' && take_mark(&cursor, '}')) {
            if (!plain->spans_lines && !take_mark(&cursor, '\n')) {
                return 0;
            }
            if (!plain->skims) {
                table_add_row(table, plain->cells);
            }
            return (size_t)(cursor.at - text);
        }
    }
    return 0;
}

void plain_objects_free(PlainObjects *plain) {
    free(plain->known);
    free(plain->keys);
    free(plain->cells);
}
