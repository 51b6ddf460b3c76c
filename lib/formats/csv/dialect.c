#include "formats/csv/dialect.h"

#include "base/memory.h"
#include "base/scalar.h"

/* The head, as one dialect splits it. */
typedef struct {
    TextHead head;
    RecordSample *sample;
    bool well_quoted;
    Error fault; /* when it is not */
} Attempt;

static void split_head(Attempt *attempt, Dialect dialect) {
    const TextHead head = attempt->head;
    OWNED_BY(splitter_free) Splitter splitter;
    splitter_init(&splitter, dialect, record_sample_add, attempt->sample);
    record_sample_free(attempt->sample);
    attempt->well_quoted = (splitter_feed(&splitter, head.text, head.size, &attempt->fault) &&
                            (!head.whole || splitter_finish(&splitter, &attempt->fault))) ||
                           attempt->sample->count == SAMPLED_RECORDS;
}

/* Tab-separated files often hold quotes that mean nothing, so theirs count only when the head has
 * some, and they are all in order. */
static Dialect try_separator(Attempt *attempt, char separator) {
    const TextHead head = attempt->head;
    Dialect dialect = {separator, separator != '\t' || memchr(head.text, '"', head.size) != NULL};
    split_head(attempt, dialect);
    if (separator == '\t' && !attempt->well_quoted) {
        dialect.quotes = false;
        split_head(attempt, dialect);
    }
    return dialect;
}

/* The most records that have the same number of fields, where that is more than one. */
static size_t agreement(const RecordSample *sample) {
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

/* Whether it is a name over numbers with decimal commas, which look like two columns. */
static bool is_one_column(const RecordSample *sample) {
    for (size_t r = 0; r < sample->count; r++) {
        const Record *record = &sample->records[r];
        const bool named = cell_is_label(record_cell(record, 0, DECIMAL_COMMA));
        if (named != (r == 0) || (named && strchr(record->text, ',') != NULL)) {
            return false;
        }
    }
    return sample->count > 1;
}

/* Spaces are common within a field, so they separate only numbers. */
static bool ends_in_numbers(const RecordSample *sample) {
    const Record *last = &sample->records[sample->count - 1];
    return last->count > 1 && record_count_numbers(last, DECIMAL_POINT) == last->count;
}

static char likeliest_separator(Attempt *attempt) {
    const RecordSample *sample = attempt->sample;
    char likeliest = ',';
    size_t best = 0;
    for (const char *separator = "\t;,"; *separator != '\0'; separator++) {
        if (memchr(attempt->head.text, *separator, attempt->head.size) == NULL) {
            continue;
        }
        try_separator(attempt, *separator);
        const size_t score = agreement(sample);
        if (score > best) {
            best = score;
            likeliest = *separator;
        }
    }
    try_separator(attempt, best > 0 ? ';' : ' ');
    if (best == 0 && sample->count > 0 && ends_in_numbers(sample)) {
        return ' ';
    }
    if (best > 0 && likeliest == ',' && attempt->well_quoted && is_one_column(sample)) {
        return ';';
    }
    return likeliest;
}

bool dialect_find(TextHead head, char separator, Dialect *dialect, RecordSample *sample,
                  Error *err) {
    Attempt attempt = {.head = head, .sample = sample};
    if (separator == '\0') {
        separator = likeliest_separator(&attempt);
    }
    *dialect = try_separator(&attempt, separator);
    return attempt.well_quoted || FAIL(err, "%s", attempt.fault.text);
}

DecimalMark dialect_decimal(Dialect dialect, const RecordSample *sample) {
    size_t votes[DECIMAL_COMMA + 1] = {0};
    for (size_t r = 0; r < sample->count; r++) {
        const Record *record = &sample->records[r];
        for (size_t i = 0; i < record->count; i++) {
            votes[locale_number_evidence(record_field(record, i), record_field_size(record, i),
                                         dialect.separator)]++;
        }
    }
    if (votes[DECIMAL_COMMA] > votes[DECIMAL_POINT]) {
        return DECIMAL_COMMA;
    }
    return votes[DECIMAL_POINT] > 0 ? DECIMAL_POINT : DECIMAL_UNKNOWN;
}
