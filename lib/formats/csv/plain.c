#include "formats/csv/plain.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/simd.h"

#include <endian.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { CHUNK_BYTES = 64, BATCH_CELLS = 1 << 15 };

/* A bit for each byte of the chunk that is this one. */
VECTOR_INLINE uint64_t find_byte(const char *chunk, char byte) {
    uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (size_t at = 0; at < CHUNK_BYTES; at += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const void *)(chunk + at));
        bits |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte))) << at;
    }
#else
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (size_t at = 0; at < CHUNK_BYTES; at += sizeof bits) {
        uint64_t word;
        memcpy(&word, chunk + at, sizeof word);
        word = le64toh(word) ^ (uint8_t)byte * ones;
        const uint64_t zeros = ~(word | ((word & 0x7f * ones) + 0x7f * ones)) >> 7 & ones;
        bits |= zeros * UINT64_C(0x0102040810204080) >> 56 << at;
    }
#endif
    return bits;
}

/* Each bit becomes the parity of those up to it. */
VECTOR_INLINE uint64_t running_parity(uint64_t bits) {
    for (unsigned shift = 1; shift < CHUNK_BYTES; shift *= 2) {
        bits ^= bits << shift;
    }
    return bits;
}

typedef struct {
    size_t all;
    size_t feeds;
} StopCounts;

/* Lists the line feeds, and the separators outside quotes, so that the fields can then be read a
 * column at a time. */
VECTORISED static StopCounts find_stops(Dialect dialect, const char *text, size_t size,
                                        uint32_t *stops) {
    enum { STEP = 12 }; /* stops that are written at once, whether or not there are so many */
    StopCounts found = {0};
    uint64_t quoted = 0;
    for (size_t at = 0; at < size; at += CHUNK_BYTES) {
        const uint64_t inside = UINT64_MAX >> (CHUNK_BYTES - size_min(size - at, CHUNK_BYTES));
        const uint64_t quotes = dialect.quotes ? find_byte(text + at, '"') : 0;
        const uint64_t feeds = find_byte(text + at, '\n') & inside;
        quoted = -(quoted >> 63) ^ (quotes != 0 ? running_parity(quotes) : 0);
        uint64_t bits = (find_byte(text + at, dialect.separator) & ~quoted & inside) | feeds;
        uint32_t *next = stops + found.all;
        found.all += (size_t)__builtin_popcountll(bits);
        found.feeds += (size_t)__builtin_popcountll(feeds);
        for (; next < stops + found.all; next += STEP) {
#pragma GCC unroll 12
            for (size_t i = 0; i < STEP; i++, bits &= bits - 1) {
                next[i] = (uint32_t)at + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
            }
        }
    }
    return found;
}

static bool needs_splitter(const char *text, size_t size) {
    bool needs = size > MAX_LABEL_BYTES;
    for (size_t i = 0; i < size; i++) {
        needs |= text[i] == '"' || (unsigned char)text[i] <= '\r';
    }
    return needs;
}

/* False if it is not plain. */
static bool parse_field(PlainLines *plain, size_t column, const char *text, size_t size,
                        Cell *cell) {
    if (plain->dialect.quotes && size >= 2 && text[0] == '"' && text[size - 1] == '"') {
        text++;
        size -= 2;
    }
    while (size > 0 && text[0] == ' ') {
        text++;
        size--;
    }
    while (size > 0 && text[size - 1] == ' ') {
        size--;
    }
    if (needs_splitter(text, size)) {
        return false;
    }
    *cell = record_rows_cell(plain->rows, column, text, size);
    /* The decimal mark is settled in the order of the rows, and so not here. */
    const bool settles = plain->rows->decimal != plain->decimal;
    plain->rows->decimal = plain->decimal;
    return !settles;
}

/* Whole lines that each have a field for every column. */
typedef struct {
    const char *text;
    const uint32_t *stops; /* what precedes the first is just before the text */
    size_t width;
    size_t count;
} SplitLines;

static inline const char *field_at(SplitLines lines, size_t row, size_t column, size_t *size) {
    const uint32_t *stop = &lines.stops[row * lines.width + column];
    const uint32_t start = stop[-1] + 1;
    *size = *stop - start;
    return lines.text + start;
}

static inline size_t without_return(const char *text, size_t size) {
    return size - (size > 0 && text[size - 1] == '\r' && text[size] == '\n');
}

/* Both return how many of the column's fields were plain. */
static size_t look_up_column(PlainLines *plain, SplitLines lines, size_t column,
                             Cell *restrict cells) {
    KnownFields *known = plain->known;
    for (size_t row = 0, size; row < lines.count; row++) {
        const char *text = field_at(lines, row, column, &size);
        const KnownField field = known_field_of(text, size_min(size, KNOWN_TEXT), column);
        KnownField *place = known_fields_place(known, field);
        cells[row] = place->cell;
        if (__builtin_expect(size < KNOWN_TEXT && known_field_is(place, field), true)) {
            continue;
        }
        known->misses[column]++;
        if (!parse_field(plain, column, text, without_return(text, size), &cells[row])) {
            return row;
        }
        *place = (KnownField){{field.key[0], field.key[1]}, cells[row]};
    }
    return lines.count;
}

static size_t parse_column(PlainLines *plain, SplitLines lines, size_t column,
                           Cell *restrict cells) {
    for (size_t row = 0, size; row < lines.count; row++) {
        const char *text = field_at(lines, row, column, &size);
        size = without_return(text, size);
        if (!record_rows_number(plain->rows, column, text, size, &cells[row]) &&
            !parse_field(plain, column, text, size, &cells[row])) {
            return row;
        }
    }
    return lines.count;
}

static bool is_data(PlainLines *plain, const Table *table, size_t row) {
    const Cell first = table->columns[0].cells[row];
    if (cell_is_number(first)) {
        return true;
    }
    if (cell_bits(first) != cell_bits(plain->plain_start)) {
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

/* Usually every line has all its fields, which the ends of the lines are enough to show. */
static size_t count_whole(SplitLines lines, StopCounts found, size_t most) {
    const bool even = found.all == found.feeds * lines.width;
    bool usual = even;
    for (size_t row = 1; even && row <= found.feeds; row++) {
        usual &= lines.text[lines.stops[row * lines.width - 1]] == '\n';
    }
    size_t count = usual ? found.feeds : 0;
    for (size_t i = 0; !usual && i < found.all; i++) {
        const bool ends = lines.text[lines.stops[i]] == '\n';
        if (ends != (i + 1 == (count + 1) * lines.width)) {
            break;
        }
        count += ends;
    }
    return size_min(count, most);
}

/* Reads whole lines up to the table's row_count, and returns the bytes that were plain. */
static size_t read_lines(PlainLines *plain, const char *text, size_t size, size_t *next_row) {
    const Table *table = &plain->rows->trials->table;
    const size_t first = *next_row;
    const size_t width = table->column_count;
    RESERVE(plain->stops, plain->stop_capacity, size + 2 * (size_t)CHUNK_BYTES);
    plain->stops[0] = UINT32_MAX;
    SplitLines lines = {text, plain->stops + 1, width};
    const StopCounts found = find_stops(plain->dialect, text, size, plain->stops + 1);
    lines.count = count_whole(lines, found, table->row_count - first);
    for (size_t c = 0; lines.count > 0 && c < width; c++) {
        const bool repeats = known_fields_suit(plain->known, c, table->rows_before + first);
        lines.count = (repeats ? look_up_column : parse_column)(plain, lines, c,
                                                                table->columns[c].cells + first);
    }
    size_t count = 0;
    while (count < lines.count && is_data(plain, table, first + count)) {
        count++;
    }
    *next_row += count;
    return (uint32_t)(plain->stops[count * width] + 1);
}

/* The stretches of text start short, so that little is wasted if few lines are plain. */
size_t plain_lines_read(PlainLines *plain, const char *text, size_t size) {
    enum { LONGEST_STRETCH = 16 << 10 };
    Table *table = &plain->rows->trials->table;
    if (plain->dialect.separator == ' ' || plain->rows->footer.held.row_count > 0) {
        return 0;
    }
    if (plain->known == NULL || plain->decimal != plain->rows->decimal) {
        free(plain->known);
        plain->known = NEW(KnownFields, 1);
        plain->decimal = plain->rows->decimal;
    }
    size_t row = table_extend(table, BATCH_CELLS / table->column_count, table->column_count);
    size_t done = 0;
    for (size_t stretch = 0, end = 0; done == end && done < size;
         stretch = size_min(4 * stretch + CHUNK_BYTES, LONGEST_STRETCH)) {
        const size_t least = size_min(done + stretch, size);
        const char *feed = memchr(text + least, '\n', size - least);
        feed = feed != NULL ? feed : memrchr(text + done, '\n', least - done);
        if (feed == NULL) {
            break;
        }
        end = (size_t)(feed + 1 - text);
        done += read_lines(plain, text + done, end - done, &row);
    }
    table->row_count = row;
    return done;
}

void plain_lines_free(PlainLines *plain) {
    free(plain->known);
    free(plain->stops);
}
