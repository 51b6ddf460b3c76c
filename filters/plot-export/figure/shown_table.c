#include "plot-export/figure/shown_table.h"

#include "base/memory.h"
#include "formats/unicode.h"
#include "plot-export/figure/label_text.h"
#include "table/cells.h"

enum { SHOWN_DIGITS = 4, MOST_DECIMALS = 6, COLUMN_GAP = 2, MOST_LETTERS = 200 };

typedef struct {
    int decimals;
    int width;
    bool has_label;
} ColumnStyle;

int shown_decimals(const Column *column, size_t rows) {
    double largest = 0;
    bool whole = true;
    for (size_t row = 0; row < rows; row++) {
        Cell cell = column->cells[row];
        if (isfinite(cell)) {
            largest = fmax(largest, fabs(cell));
            whole = whole && cell == floor(cell);
        }
    }
    return whole ? 0 : (int)fmin(fmax(SHOWN_DIGITS - 1 - floor(log10(largest)), 0), MOST_DECIMALS);
}

const char *shown_cell(Cell cell, int decimals) {
    if (!cell_is_number(cell)) {
        return cell_name(cell);
    }
    if (cell != 0 && (fabs(cell) < pow(10, -decimals) || fabs(cell) >= 1e15)) {
        return label_number(cell, 2);
    }
    return label_fixed(cell, decimals);
}

/* Line 0 is the header. */
static const char *text_at(const Column *column, size_t line, int decimals) {
    return label_shorten(line == 0 ? column->name : shown_cell(column->cells[line - 1], decimals),
                         MOST_LETTERS);
}

static ColumnStyle column_style(const Column *column, size_t rows) {
    ColumnStyle style = {.decimals = shown_decimals(column, rows),
                         .has_label = cells_have_label(column->cells, rows)};
    for (size_t line = 0; line <= rows; line++) {
        int width = (int)letter_count(text_at(column, line, style.decimals));
        style.width = width > style.width ? width : style.width;
    }
    return style;
}

void shown_table_text(Buffer *out, const Table *table) {
    OWNED ColumnStyle *styles = NEW(ColumnStyle, table->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        styles[c] = column_style(&table->columns[c], table->row_count);
    }
    for (size_t line = 0; line <= table->row_count; line++) {
        int owed = 0; /* spaces, which are written only if something follows them */
        for (size_t c = 0; c < table->column_count; c++) {
            const char *text = text_at(&table->columns[c], line, styles[c].decimals);
            int padding = styles[c].width - (int)letter_count(text);
            owed += styles[c].has_label ? 0 : padding;
            if (*text) {
                buffer_printf(out, "%*s%s", owed, "", text);
                owed = 0;
            }
            owed += COLUMN_GAP + (styles[c].has_label ? padding : 0);
        }
        buffer_add_text(out, "\n");
    }
}
