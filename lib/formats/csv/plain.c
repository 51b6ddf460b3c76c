#include "formats/csv/plain.h"

#include "base/limits.h"
#include "base/memory.h"

enum { KNOWN_BITS = 14, MOST_MISSES = 2048, WORD_BYTES = sizeof(uint64_t), BATCH_CELLS = 1 << 15 };

struct KnownField {
    uint64_t key; /* up to seven bytes of text, and in the highest byte its column, from 1 */
    Cell cell;
};

static const uint64_t EACH_BYTE = UINT64_C(0x0101010101010101);

/* The first of the bytes is the lowest. */
static inline uint64_t word_at(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return le64toh(word);
}

/* The high bit is set in the lowest byte that is under `limit`, and perhaps in later ones. */
static inline uint64_t bytes_under(uint64_t word, uint64_t limit) {
    return (word - limit * EACH_BYTE) & ~word & 0x80 * EACH_BYTE;
}

/* The next `mark`, line end, tab or NUL. */
static inline const char *find_stop(const char *text, char mark) {
    for (;; text += WORD_BYTES) {
        const uint64_t word = word_at(text);
        const uint64_t stops =
            bytes_under(word, '\r' + 1) | bytes_under(word ^ (uint8_t)mark * EACH_BYTE, 1);
        if (stops != 0) {
            return text + __builtin_ctzll(stops) / 8;
        }
    }
}

static inline bool parse_field(PlainLines *plain, size_t column, const char *text, size_t size,
                               Cell *cell) {
    while (size > 0 && text[0] == ' ') {
        text++;
        size--;
    }
    while (size > 0 && text[size - 1] == ' ') {
        size--;
    }
    if (size > MAX_LABEL_BYTES || (size > 0 && text[0] == '"')) {
        return false;
    }
    *cell = record_rows_cell(plain->rows, column, text, size);
    if (plain->decimal != plain->rows->decimal) {
        plain->decimal = plain->rows->decimal;
        memset(plain->known, 0, sizeof *plain->known << KNOWN_BITS);
    }
    return true;
}

/* Most fields are short, and have been met before in their column. One whose fields keep
 * changing, as times do, would only push the others out. */
static inline bool read_field(PlainLines *plain, size_t column, const char *text, size_t size,
                              Cell *cell) {
    if (size >= WORD_BYTES || column >= KNOWN_COLUMNS || plain->hits[column] < -MOST_MISSES) {
        return parse_field(plain, column, text, size, cell);
    }
    const uint64_t key = (word_at(text) & ((UINT64_C(1) << 8 * size) - 1)) | (uint64_t)(column + 1)
                                                                                 << 56;
    const uint64_t hash = key * UINT64_C(0x9e3779b97f4a7c15);
    KnownField *known = &plain->known[hash >> (64 - KNOWN_BITS)];
    if (known->key == key) {
        plain->hits[column]++;
        *cell = known->cell;
        return true;
    }
    plain->hits[column]--;
    if (!parse_field(plain, column, text, size, cell)) {
        return false;
    }
    *known = (KnownField){key, *cell};
    return true;
}

/* Returns the start of the next line, or NULL if this one is not plain. */
static const char *read_line(PlainLines *plain, const char *text, const Table *table, size_t row) {
    const Dialect dialect = plain->dialect;
    for (size_t column = 0;; column++) {
        const bool quoted = dialect.quotes && *text == '"';
        const char *stop = quoted ? find_stop(++text, '"') : find_stop(text, dialect.separator);
        const size_t size = (size_t)(stop - text);
        if (quoted && *stop++ != '"') {
            return NULL;
        }
        const bool last = column + 1 == table->column_count;
        stop += last && *stop == '\r';
        if (*stop != (last ? '\n' : dialect.separator) ||
            !read_field(plain, column, text, size, &table->columns[column].cells[row])) {
            return NULL;
        }
        text = stop + 1;
        if (last) {
            return text;
        }
    }
}

static bool is_data(PlainLines *plain, const Table *table, size_t row) {
    const Cell first = table->columns[0].cells[row];
    if (cell_is_number(first)) {
        return true;
    }
    if (cell_is_label(first) && cell_bits(first) != cell_bits(plain->plain_start)) {
        if (!record_rows_is_plain_start(plain->rows, first)) {
            return false;
        }
        plain->plain_start = first;
    }
    for (size_t column = 1; column < table->column_count; column++) {
        if (!cell_is_missing(table->columns[column].cells[row])) {
            return true;
        }
    }
    return table->column_count == 1 && cell_is_label(first);
}

size_t plain_lines_read(PlainLines *plain, const char *text, size_t size) {
    Table *table = &plain->rows->trials->table;
    const char *last_feed = memrchr(text, '\n', size);
    if (last_feed == NULL || plain->dialect.separator == ' ' || plain->rows->footer.row_count > 0) {
        return 0;
    }
    if (plain->known == NULL) {
        plain->known = NEW(KnownField, 1 << KNOWN_BITS);
    }
    const size_t room = BATCH_CELLS / table->column_count;
    size_t row = table_extend(table, room, table->column_count);
    const char *at = text;
    for (; row < table->row_count && at <= last_feed; row++) {
        const char *next = read_line(plain, at, table, row);
        if (next == NULL || !is_data(plain, table, row)) {
            break;
        }
        at = next;
    }
    table->row_count = row;
    return (size_t)(at - text);
}

void plain_lines_free(PlainLines *plain) {
    free(plain->known);
}
