#include "formats/csv/layout.h"

#include "base/memory.h"
#include "formats/fields.h"

enum { SAMPLED_RECORDS = 256 };

/* The first records that are not blank. */
typedef struct {
    size_t count;
    Record records[SAMPLED_RECORDS];
    bool well_quoted;
    Error fault; /* when it is not */
} Sample;

/* What the later records of a sample, which are surely data, have in a column. */
typedef enum { COLUMN_EMPTY, COLUMN_TEXT, COLUMN_NUMBERS } Content;

typedef struct {
    size_t width;
    Content *columns;
    size_t used;    /* columns that are not empty */
    size_t numeric; /* columns of numbers */
} Body;

static bool keep_record(void *context, const Record *record, Error *err) {
    (void)err;
    Sample *sample = context;
    if (record->filled > 0) {
        sample->records[sample->count++] = record_copy(record);
    }
    return sample->count < SAMPLED_RECORDS;
}

static void sample_free(Sample *sample) {
    for (size_t i = 0; i < sample->count; i++) {
        record_free(&sample->records[i]);
    }
    sample->count = 0;
}

static void sample_take(Sample *sample, Dialect dialect, const char *text, size_t size,
                        bool whole) {
    OWNED_BY(splitter_free) Splitter splitter;
    splitter_init(&splitter, dialect, keep_record, sample);
    sample_free(sample);
    sample->well_quoted = (splitter_feed(&splitter, text, size, &sample->fault) &&
                           (!whole || splitter_finish(&splitter, &sample->fault))) ||
                          sample->count == SAMPLED_RECORDS;
}

/* The most records that have the same number of fields, where that is more than one. */
static size_t agreement(const Sample *sample) {
    size_t best = 0;
    for (size_t i = 0; i < sample->count; i++) {
        size_t same = 0;
        for (size_t j = 0; j < sample->count; j++) {
            same += sample->records[j].count == sample->records[i].count;
        }
        best = sample->records[i].count > 1 ? size_max(best, same) : best;
    }
    return best;
}

/* Tab-separated files often hold quotes that mean nothing, so theirs count only when the sample
 * has some, and they are all in order. */
static Dialect sample_with(Sample *sample, char separator, const char *text, size_t size,
                           bool whole) {
    Dialect dialect = {separator, separator != '\t' || memchr(text, '"', size) != NULL};
    sample_take(sample, dialect, text, size, whole);
    if (separator == '\t' && !sample->well_quoted) {
        dialect.quotes = false;
        sample_take(sample, dialect, text, size, whole);
    }
    return dialect;
}

static Cell cell_at(const Record *record, size_t field, DecimalMark decimal) {
    return locale_number_cell(record_field(record, field), record_field_size(record, field),
                              decimal);
}

static size_t count_numbers(const Record *record, DecimalMark decimal) {
    size_t count = 0;
    for (size_t i = 0; i < record->count; i++) {
        count += cell_is_number(cell_at(record, i, decimal));
    }
    return count;
}

/* Whether it is a name over numbers with decimal commas, which look like two columns. */
static bool is_one_column(const Sample *sample) {
    for (size_t r = 0; r < sample->count; r++) {
        const Record *record = &sample->records[r];
        const bool named = cell_is_label(cell_at(record, 0, DECIMAL_COMMA));
        if (named != (r == 0) || (named && strchr(record->text, ',') != NULL)) {
            return false;
        }
    }
    return sample->count > 1 && sample->well_quoted;
}

/* Spaces are common within a field, so they separate only numbers. */
static bool ends_in_numbers(const Sample *sample) {
    const Record *last = &sample->records[sample->count - 1];
    return last->count > 1 && count_numbers(last, DECIMAL_POINT) == last->count;
}

static char likeliest_separator(Sample *sample, const char *text, size_t size, bool whole) {
    char likeliest = ',';
    size_t best = 0;
    for (const char *separator = "\t;,"; *separator != '\0'; separator++) {
        if (memchr(text, *separator, size) == NULL) {
            continue;
        }
        sample_with(sample, *separator, text, size, whole);
        const size_t score = agreement(sample);
        if (score > best) {
            best = score;
            likeliest = *separator;
        }
    }
    sample_with(sample, best > 0 ? ';' : ' ', text, size, whole);
    if (best == 0 && sample->count > 0 && ends_in_numbers(sample)) {
        return ' ';
    }
    if (best > 0 && likeliest == ',' && is_one_column(sample)) {
        return ';';
    }
    return likeliest;
}

static DecimalMark likeliest_decimal(const Sample *sample, char separator) {
    size_t votes[DECIMAL_COMMA + 1] = {0};
    for (size_t r = 0; r < sample->count; r++) {
        const Record *record = &sample->records[r];
        for (size_t i = 0; i < record->count; i++) {
            votes[locale_number_evidence(record_field(record, i), record_field_size(record, i),
                                         separator)]++;
        }
    }
    if (votes[DECIMAL_COMMA] > votes[DECIMAL_POINT]) {
        return DECIMAL_COMMA;
    }
    return votes[DECIMAL_POINT] > 0 ? DECIMAL_POINT : DECIMAL_UNKNOWN;
}

static Body body_of(const Sample *sample, DecimalMark decimal) {
    Body body = {0};
    const size_t first = sample->count / 2;
    for (size_t r = first; r < sample->count; r++) {
        body.width = size_max(body.width, sample->records[r].count);
    }
    body.columns = NEW(Content, body.width);
    for (size_t i = 0; i < body.width; i++) {
        size_t numbers = 0;
        size_t labels = 0;
        for (size_t r = first; r < sample->count; r++) {
            const Cell cell = cell_at(&sample->records[r], i, decimal);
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
static bool names_every_column(const Record *record, const Body *body, DecimalMark decimal) {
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
        if (!cell_is_label(cell_at(record, i, decimal)) ||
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
static bool holds_only_dashes(const Sample *sample, size_t at) {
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

/* The header is the first record that is wide enough not to be a title, unless a later one is
 * plainly a header, and either follows the first empty line or mends the faults of the one above
 * it. */
static size_t find_header(const Sample *sample, const Body *body, DecimalMark decimal) {
    enum { LONGEST_PREAMBLE = 64 };
    const Record *records = sample->records;
    size_t first = 0;
    while (first + 1 < sample->count && records[first].filled * 2 <= body->used &&
           !names_every_column(&records[first], body, decimal)) {
        first++;
    }
    bool only_text = !names_every_column(&records[first], body, decimal);
    for (size_t r = first + 1; body->numeric > 0 && r + 1 < sample->count && r < LONGEST_PREAMBLE;
         r++) {
        const bool after_empty_line = records[r].line > records[r - 1].line + 1 &&
                                      records[r - 1].line - records[first].line == r - 1 - first;
        if ((only_text || after_empty_line) && !same_fields(&records[r], &records[first]) &&
            names_every_column(&records[r], body, decimal) && !holds_units(&records[r], body)) {
            return r;
        }
        only_text = only_text &&
                    (count_numbers(&records[r], decimal) == 0 || records[r].filled < body->used);
    }
    return first;
}

/* Whether the fields are 0, 1, 2... or 1, 2, 3..., as numbered channels would be. */
static bool counts_up(const Record *record, DecimalMark decimal) {
    const Cell first = cell_at(record, 0, decimal);
    for (size_t i = 0; i < record->count; i++) {
        if (cell_at(record, i, decimal) != first + (double)i) {
            return false;
        }
    }
    return record->count > 1 && (first == 0 || first == 1);
}

/* Names the columns up to the last that has a name or, in the records from `data` on, a value. */
static void name_columns(Table *table, const Record *header, const Record *units,
                         const Sample *sample, size_t data) {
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

static bool read_header(CsvLayout *layout, const Reader *reader, const Sample *sample,
                        const Body *body, size_t at, Table *table, Error *err) {
    const Record *header = &sample->records[at];
    const ReadOptions *options = &reader->options;
    const size_t numbers = count_numbers(header, layout->decimal);
    bool words = false;
    for (size_t i = 0; i < header->count; i++) {
        words |= cell_is_label(cell_at(header, i, layout->decimal));
    }
    if (options->header_line == 0 && numbers > 0 && !words) {
        if (isnan(options->rate) || counts_up(header, layout->decimal)) {
            return FAIL_IN(reader->input, err,
                           "line %zu holds only numbers; name the columns with --columns, or give "
                           "--header %zu if those are their names",
                           header->line, header->line);
        }
        for (size_t i = 0; i < size_max(header->filled, body->used); i++) {
            table_add_column(table, intern_format("ch%zu", i + 1), "");
        }
        layout->first_line = header->line;
        return true;
    }
    if (options->header_line == 0 && holds_only_dashes(sample, at + 1)) {
        return FAIL_IN(reader->input, err,
                       "line %zu holds only dashes; delete it if it stands for units, or give "
                       "--header %zu if it is a row of data",
                       header[1].line, header->line);
    }
    const bool has_units = at + 1 < sample->count && holds_units(header + 1, body);
    name_columns(table, header, has_units ? header + 1 : NULL, sample, at + 1);
    layout->first_line = header[has_units].line + 1;
    return true;
}

static bool use_given_names(CsvLayout *layout, const Reader *reader, const Record *first,
                            Table *table, Error *err) {
    const ReadOptions *options = &reader->options;
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    if (first->count < options->columns.count && options->header_line == 0) {
        return FAIL_IN(reader->input, err, "line %zu has %zu fields, and --columns names %zu",
                       first->line, first->count, options->columns.count);
    }
    for (size_t i = 0; i < options->columns.count; i++) {
        table_add_column(table, name_unique(&taken, options->columns.items[i]), "");
    }
    layout->first_line = (size_t)options->header_line + 1;
    return true;
}

static bool find_columns(CsvLayout *layout, const Reader *reader, const Sample *sample,
                         Table *table, Error *err) {
    const ReadOptions *options = &reader->options;
    OWNED_BY(body_free) Body body = body_of(sample, layout->decimal);
    const Record *first = &sample->records[0];
    const bool headed = body.numeric > 0 && names_every_column(first, &body, layout->decimal);
    /* Names given with --rate are those of the samples, and not of the trials that follow them. */
    const bool beside_samples = !isnan(options->rate) && !options->first && headed;
    if (options->columns.count > 0 && !beside_samples) {
        if (headed && options->header_line == 0) {
            input_warn(reader->input, "line %zu looks like a header; --header %zu would replace it",
                       first->line, first->line);
        }
        return use_given_names(layout, reader, first, table, err);
    }
    size_t at = 0;
    if (options->header_line == 0) {
        at = find_header(sample, &body, layout->decimal);
        if (at > 0 && sample->records[at - 1].filled >= size_max(body.used, 2)) {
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
    return read_header(layout, reader, sample, &body, at, table, err);
}

bool layout_find(CsvLayout *layout, const Reader *reader, const char *text, size_t size, bool whole,
                 Table *table, Error *err) {
    const ReadOptions *options = &reader->options;
    OWNED_BY(sample_free) Sample sample = {0};
    char separator = options->separator;
    if (separator == '\0') {
        separator = likeliest_separator(&sample, text, size, whole);
    }
    layout->dialect = sample_with(&sample, separator, text, size, whole);
    if (!sample.well_quoted) {
        return FAIL_IN(reader->input, err, "%s", sample.fault.text);
    }
    if (sample.count == 0) {
        return FAIL(err, "%s has no header and no rows", reader->name);
    }
    layout->decimal = options->decimal != DECIMAL_UNKNOWN ? options->decimal
                                                          : likeliest_decimal(&sample, separator);
    return find_columns(layout, reader, &sample, table, err);
}
