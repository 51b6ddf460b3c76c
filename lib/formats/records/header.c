#include "formats/records/header.h"

#include "base/memory.h"

#include <ctype.h>

/* What the later records of a sample, which are surely data, have in a column. */
typedef enum { COLUMN_EMPTY, COLUMN_TEXT, COLUMN_NUMBERS } Content;

typedef struct {
    size_t width;
    Content *columns;
    size_t used;    /* columns that are not empty */
    size_t numeric; /* columns of numbers */
    DecimalMark decimal;
} Body;

static Body body_of(const RecordSample *sample, DecimalMark decimal) {
    Body body = {.decimal = decimal};
    const size_t first = sample->count / 2;
    for (size_t r = first; r < sample->count; r++) {
        body.width = size_max(body.width, sample->records[r].count);
    }
    body.columns = NEW(Content, body.width);
    for (size_t i = 0; i < body.width; i++) {
        size_t numbers = 0;
        size_t labels = 0;
        for (size_t r = first; r < sample->count; r++) {
            const Cell cell = record_cell(&sample->records[r], i, decimal);
            numbers += cell_is_number(cell);
            labels += cell_is_label(cell);
        }
        if (numbers + labels > 0) {
            body.columns[i] = numbers >= labels ? COLUMN_NUMBERS : COLUMN_TEXT;
            body.used++;
            body.numeric += numbers >= labels;
        }
    }
    return body;
}

static void body_free(Body *body) {
    free(body->columns);
}

/* Whether it has a different word over each column of data. The first may go without, as the
 * index that pandas and R write does. */
static bool names_every_column(const Record *record, const Body *body) {
    if (body->used == 1 && strpbrk(record_field(record, 0), ":=`") != NULL) {
        return false; /* over one column, only its wording tells a note from a name */
    }
    OWNED_BY(dictionary_free) Dictionary seen = {0};
    for (size_t i = 0; i < body->width; i++) {
        const size_t size = record_field_size(record, i);
        const size_t known = seen.count;
        if (body->columns[i] == COLUMN_EMPTY || (i == 0 && size == 0)) {
            continue;
        }
        if (!cell_is_label(record_cell(record, i, body->decimal)) ||
            dictionary_add(&seen, record_field(record, i), size) != known) {
            return false;
        }
    }
    return true;
}

/* "s" for s, (s) or [s]; NULL for what is not plainly a unit. */
static const char *unit_in(const char *text) {
    static const char *const units[] = {
        "",        "-",       "%",       "#",       "s",     "sec",  "seconds", "ms", "us",
        "min",     "h",       "hz",      "v",       "mv",    "uv",   "g",       "kg", "mg",
        "ml",      "ul",      "m",       "cm",      "mm",    "px",   "deg",     "au", "a.u.",
        "\u00b5v", "\u03bcv", "\u00b5s", "\u00b5l", "count", "unit", "units",   NULL};
    const size_t size = strlen(text);
    if (size >= 2 &&
        ((text[0] == '(' && text[size - 1] == ')') || (text[0] == '[' && text[size - 1] == ']'))) {
        return intern_bytes(text + 1, size - 2);
    }
    return name_among(text, units) ? intern(strcmp(text, "-") == 0 ? "" : text) : NULL;
}

static bool holds_units(const Record *record, const Body *body) {
    bool over_numbers = false;
    for (size_t i = 0; i < record->count; i++) {
        const char *unit = unit_in(record_field(record, i));
        if (unit == NULL) {
            return false;
        }
        over_numbers |= unit[0] != '\0' && i < body->width && body->columns[i] == COLUMN_NUMBERS;
    }
    return over_numbers;
}

/* Dashes alone may be units or a trial, unless later records also use them for "no value". */
static bool holds_only_dashes(const RecordSample *sample, size_t at) {
    size_t dashes = 0;
    for (size_t r = at; r < sample->count; r++) {
        for (size_t i = 0; i < sample->records[r].count; i++) {
            const bool dash = strcmp(record_field(&sample->records[r], i), "-") == 0;
            if (dash && r > at) {
                return false;
            }
            dashes += dash;
        }
    }
    return dashes > 0 && dashes == sample->records[at].filled;
}

static bool same_fields(const Record *a, const Record *b) {
    return a->count == b->count && a->starts[a->count] == b->starts[b->count] &&
           memcmp(a->text, b->text, a->starts[a->count]) == 0;
}

/* An export of E-Prime gives the type of each column, its kind and its level above its name. */
static size_t count_type_rows(const RecordSample *sample, size_t at) {
    static const char *const types[] = {"STRING", "INTEGER", "LONG", "FLOAT", "DOUBLE", "", NULL};
    const Record *record = &sample->records[at];
    for (size_t i = 0; i < record->count; i++) {
        if (!name_among(record_field(record, i), types)) {
            return 0;
        }
    }
    size_t next = at + 2;
    while (next < sample->count && record_count_numbers(&sample->records[next], DECIMAL_POINT) ==
                                       sample->records[next].filled) {
        next++;
    }
    return next > at + 2 && next < sample->count ? next - at : 0;
}

/* The header is the first record that is wide enough not to be a title, unless a later one is
 * plainly a header, and either follows the first empty line or mends the faults of the one above
 * it. */
static size_t find_header(const RecordSample *sample, const Body *body) {
    enum { LONGEST_PREAMBLE = 64 };
    const Record *records = sample->records;
    size_t first = 0;
    while (first + 1 < sample->count && records[first].filled * 2 <= body->used &&
           !names_every_column(&records[first], body)) {
        first++;
    }
    const size_t type_rows = count_type_rows(sample, first);
    if (type_rows > 0) {
        return first + type_rows;
    }
    bool only_text = !names_every_column(&records[first], body);
    for (size_t r = first + 1; body->numeric > 0 && r + 1 < sample->count && r < LONGEST_PREAMBLE;
         r++) {
        const bool after_empty_line = records[r].line > records[r - 1].line + 1 &&
                                      records[r - 1].line - records[first].line == r - 1 - first;
        if ((only_text || after_empty_line) && !same_fields(&records[r], &records[first]) &&
            names_every_column(&records[r], body) && !holds_units(&records[r], body)) {
            return r;
        }
        only_text = only_text && (record_count_numbers(&records[r], body->decimal) == 0 ||
                                  records[r].filled < body->used);
    }
    return first;
}

/* Whether the fields are 0, 1, 2... or 1, 2, 3..., as numbered channels would be. */
static bool counts_up(const Record *record, DecimalMark decimal) {
    const Cell first = record_cell(record, 0, decimal);
    for (size_t i = 0; i < record->count; i++) {
        if (record_cell(record, i, decimal) != first + (double)i) {
            return false;
        }
    }
    return record->count > 1 && (first == 0 || first == 1);
}

/* Names the columns up to the last that has a name or, in the records from `data` on, a value. */
static void name_columns(Table *table, const Record *header, const Record *units,
                         const RecordSample *sample, size_t data) {
    size_t width = 0;
    for (size_t i = 0; i < header->count; i++) {
        bool used = record_field_size(header, i) > 0;
        for (size_t r = data; r < sample->count && !used; r++) {
            used = record_field_size(&sample->records[r], i) > 0;
        }
        width = used ? i + 1 : width;
    }
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    for (size_t i = 0; i < width; i++) {
        const char *name = record_field(header, i);
        if (i == 0 && strncmp(name, "# ", 2) == 0) { /* as NumPy writes a header */
            name += 2;
        }
        name = name_unique(&taken, name[0] != '\0' ? name : intern_format("column_%zu", i + 1));
        table_add_column(table, name, units != NULL ? unit_in(record_field(units, i)) : "");
    }
}

/* Whether they differ in nothing but digits, as two dates or times of day do. */
static bool same_shape(const char *a, const char *b) {
    for (; *a == *b || (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)); a++, b++) {
        if (*a == '\0') {
            return true;
        }
    }
    return false;
}

/* Whether a label turns up again in its column, other than in a repeat of the whole record. */
static bool recurs(const RecordSample *sample, size_t at, size_t column) {
    const Record *first = &sample->records[at];
    const char *label = record_field(first, column);
    for (const Record *later = first + 1; later < sample->records + sample->count; later++) {
        const char *text = record_field(later, column);
        if (isdigit((unsigned char)label[0])
                ? same_shape(label, text)
                : strcmp(label, text) == 0 && (first->count == 1 || !same_fields(first, later))) {
            return true;
        }
    }
    return false;
}

/* Whether a record that has words is like the rows beneath it all the same: it has no word over
 * numbers, and has numbers itself, or only words that recur. Three or more numbers that rise by
 * one, beside words of their own, name the sessions of a wide table. */
static bool resembles_data(const RecordSample *sample, size_t at, const Body *body) {
    const Record *record = &sample->records[at];
    size_t numbers = 0;
    double latest = NAN;
    bool consecutive = true;
    bool all_recur = true;
    for (size_t i = 0; i < size_min(record->count, body->width); i++) {
        const Cell cell = record_cell(record, i, body->decimal);
        if (cell_is_number(cell)) {
            consecutive = consecutive && (numbers == 0 || cell == latest + 1);
            latest = cell;
            numbers++;
        } else if (cell_is_label(cell) && body->columns[i] == COLUMN_NUMBERS) {
            return false;
        } else if (cell_is_label(cell)) {
            all_recur = all_recur && recurs(sample, at, i);
        }
    }
    return all_recur || (numbers > 0 && !(consecutive && numbers >= 3));
}

static bool has_words(const Record *record, DecimalMark decimal) {
    for (size_t i = 0; i < record->count; i++) {
        if (cell_is_label(record_cell(record, i, decimal))) {
            return true;
        }
    }
    return false;
}

static bool refuse_header(const Reader *reader, const Record *record, const char *fault,
                          Error *err) {
    return FAIL_IN(reader->input, err,
                   "line %zu %s; name the columns with --columns, or give --header %zu if those "
                   "are their names",
                   record->line, fault, record->line);
}

static bool read_header(const Reader *reader, const RecordSample *sample, const Body *body,
                        size_t at, Table *table, size_t *first_line, Error *err) {
    const Record *header = &sample->records[at];
    const bool guessed = reader->options.header_line == 0;
    const bool words = has_words(header, body->decimal);
    if (guessed && !words && record_count_numbers(header, body->decimal) > 0) {
        if (isnan(reader->options.rate) || counts_up(header, body->decimal)) {
            return refuse_header(reader, header, "holds only numbers", err);
        }
        for (size_t i = 0; i < size_max(header->filled, body->used); i++) {
            table_add_column(table, intern_format("ch%zu", i + 1), "");
        }
        *first_line = header->line;
        return true;
    }
    if (guessed && words && resembles_data(sample, at, body)) {
        return refuse_header(reader, header, "looks like a row of data", err);
    }
    if (guessed && holds_only_dashes(sample, at + 1)) {
        return FAIL_IN(reader->input, err,
                       "line %zu holds only dashes; delete it if it stands for units, or give "
                       "--header %zu if it is a row of data",
                       header[1].line, header->line);
    }
    const bool has_units = at + 1 < sample->count && holds_units(header + 1, body);
    name_columns(table, header, has_units ? header + 1 : NULL, sample, at + 1);
    *first_line = header[has_units].line + 1;
    return true;
}

static bool use_given_names(const Reader *reader, const Record *first, Table *table, Error *err) {
    const ReadOptions *options = &reader->options;
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    if (first->count < options->columns.count && options->header_line == 0) {
        return FAIL_IN(reader->input, err, "line %zu has %zu fields, and --columns names %zu",
                       first->line, first->count, options->columns.count);
    }
    for (size_t i = 0; i < options->columns.count; i++) {
        table_add_column(table, name_unique(&taken, options->columns.items[i]), "");
    }
    return true;
}

bool header_find(const Reader *reader, const RecordSample *sample, DecimalMark decimal,
                 Table *table, size_t *first_line, Error *err) {
    if (sample->count == 0) {
        return FAIL(err, "%s has no header and no rows", reader->name);
    }
    const ReadOptions *options = &reader->options;
    OWNED_BY(body_free) Body body = body_of(sample, decimal);
    const Record *first = &sample->records[0];
    const bool headed = body.numeric > 0 && names_every_column(first, &body);
    /* Names given with --rate are those of the samples, and not of the trials that follow them. */
    const bool beside_samples = !isnan(options->rate) && !options->first && headed;
    if (options->columns.count > 0 && !beside_samples) {
        if (headed && options->header_line == 0) {
            input_warn(reader->input, "line %zu looks like a header; --header %zu would replace it",
                       first->line, first->line);
        }
        *first_line = (size_t)options->header_line + 1;
        return use_given_names(reader, first, table, err);
    }
    size_t at = 0;
    if (options->header_line == 0) {
        at = find_header(sample, &body);
        if (at > 0 && sample->records[at - 1].filled >= size_max(body.used, 2) &&
            has_words(&sample->records[at - 1], decimal)) {
            input_warn(reader->input, "line %zu is taken for the header; --header names another",
                       sample->records[at].line);
        }
    } else {
        while (at < sample->count && sample->records[at].line != (size_t)options->header_line) {
            at++;
        }
        if (at == sample->count) {
            return FAIL_IN(reader->input, err, "there are no names on line %jd",
                           (intmax_t)options->header_line);
        }
    }
    return read_header(reader, sample, &body, at, table, first_line, err);
}
