#include "formats/records/footer.h"

#include "base/memory.h"

enum {
    FEWEST_ROWS = 3,            /* that anybody would summarise */
    MOST_SUMMED_ROWS = 1 << 16, /* a longer table was not finished by hand */
};

static const char *const TOTALS[] = {"total", "totals", "grand total", NULL};
static const char *const MEANS[] = {"sum", "mean", "means", "average", "averages", "avg", NULL};
/* These could as well be the names of conditions. */
static const char *const OTHERS[] = {"sd",     "s.d.", "std",   "stdev", "se",  "sem",     "s.e.m.",
                                     "median", "n",    "count", "min",   "max", "overall", NULL};

/* It may end in a colon. */
static bool names_one_of(Cell cell, const char *const *words) {
    enum { LONGEST = 16 };
    char word[NUMBER_TEXT_SIZE] = "";
    if (cell_is_label(cell)) {
        const char *text = cell_text(cell, word);
        const size_t size = strnlen(text, LONGEST);
        memcpy(word, text, size - (size > 0 && text[size - 1] == ':'));
    }
    return name_among(word, words);
}

void footer_start(Footer *footer, const Table *table) {
    table_add_columns_of(&footer->held, table);
    footer->sums = NEW(double, table->column_count);
    footer->counts = NEW(size_t, table->column_count);
}

void footer_sum_rows(Footer *footer, const Table *table) {
    for (; footer->summed_rows < table->rows_before + table->row_count &&
           footer->summed_rows < MOST_SUMMED_ROWS;
         footer->summed_rows++) {
        for (size_t c = 0; c < table->column_count; c++) {
            const Cell cell = table->columns[c].cells[footer->summed_rows - table->rows_before];
            footer->sums[c] += cell_is_number(cell) ? cell : 0;
            footer->counts[c] += cell_is_number(cell);
        }
    }
}

bool footer_could_start(const Footer *footer, Cell first) {
    if (cell_is_missing(first)) {
        return !footer->first_has_blanks;
    }
    return names_one_of(first, TOTALS) || names_one_of(first, MEANS) || names_one_of(first, OTHERS);
}

static bool is_near(double value, double other) {
    return fabs(value - other) <= 1e-6 * fabs(other);
}

/* As AutoSum leaves it: every number is the sum or the mean of its column, and some number could
 * not be that by chance. */
static bool holds_sums(const Footer *footer, const Cell *cells) {
    bool telling = false;
    for (size_t c = 0; c < footer->held.column_count; c++) {
        const double sum = footer->sums[c];
        const double mean = sum / (double)footer->counts[c];
        if (!cell_is_missing(cells[c]) && !is_near(cells[c], sum) && !is_near(cells[c], mean)) {
            return false;
        }
        telling |= is_near(cells[c], sum)
                       ? fabs(sum) > 1
                       : cell_is_number(cells[c]) && !is_near(round(100 * mean), 100 * mean);
    }
    return telling;
}

/* By its first cell that is not blank. */
static bool is_summary(Footer *footer, const Table *table, const Record *record, const Cell *cells,
                       bool apart) {
    size_t first = 0;
    while (first + 1 < table->column_count && cell_is_missing(cells[first])) {
        first++;
    }
    if (first > 0 && footer->first_has_blanks && !apart) {
        return false;
    }
    footer_sum_rows(footer, table);
    if (names_one_of(cells[first], TOTALS)) {
        return true;
    }
    if (footer->summed_rows < FEWEST_ROWS) {
        footer->statistics_are_data |=
            cell_is_label(cells[first]) && footer_could_start(footer, cells[first]);
        return false;
    }
    if (cell_is_number(cells[first])) {
        return footer->held.row_count > 0 || holds_sums(footer, cells);
    }
    const bool unlike_data = apart || record->filled < table->column_count ||
                             2 * footer->counts[first] > footer->summed_rows;
    return !footer->statistics_are_data && (names_one_of(cells[first], MEANS) ||
                                            (unlike_data && names_one_of(cells[first], OTHERS)));
}

/* A spreadsheet pads a note to the table's width, so that only an empty row tells it from a trial
 * with missing values. Notes are phrases, or end in a colon. */
static bool is_note(const Record *record, const Cell *cells, bool apart) {
    return cell_is_label(cells[0]) &&
           (record->count == 1 ||
            (record->filled == 1 && apart && strpbrk(record_field(record, 0), " :") != NULL));
}

void footer_add_row(Footer *footer, Table *table, const Record *record, const Cell *cells,
                    bool apart) {
    Table *held = &footer->held;
    apart = apart || held->row_count > 0;
    if (table->column_count > 1 && !cell_is_number(cells[0]) &&
        (is_note(record, cells, apart) || is_summary(footer, table, record, cells, apart))) {
        footer->line = held->row_count == 0 ? record->line : footer->line;
        table_add_row(held, cells);
        return;
    }
    footer->first_has_blanks |= cell_is_missing(cells[0]);
    if (held->row_count > 0) {
        const Cell first = held->columns[0].cells[0];
        footer->statistics_are_data |= names_one_of(first, MEANS) || names_one_of(first, OTHERS);
        table_append(table, held, 0, held->row_count);
        table_drop_rows(held, held->row_count);
    }
    table_add_row(table, cells);
}

void footer_free(Footer *footer) {
    table_free(&footer->held);
    free(footer->sums);
    free(footer->counts);
}
