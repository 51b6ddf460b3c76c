#include "table/case_watch.h"

#include "base/memory.h"
#include "cli/report.h"

/* A column with more holds notes or identifiers, and is not one to group or choose by. */
enum { MOST_LABELS = 256 };
enum { RECENT_COUNT = 16 };

typedef struct ColumnLabels {
    Dictionary seen;               /* of cells */
    uint64_t recent[RECENT_COUNT]; /* spares most rows the dictionary */
    bool settled;
} ColumnLabels;

static void add_label(ColumnLabels *labels, const char *column, Cell label) {
    size_t known = labels->seen.count;

    if (dictionary_add(&labels->seen, &label, sizeof label) < known) {
        return;
    }
    labels->settled = known == MOST_LABELS;
    for (size_t i = 0; i < known && !labels->settled; i++) {
        Cell other;
        memcpy(&other, labels->seen.entries[i].key, sizeof other);
        labels->settled = cell_differs_in_case(label, other);
        if (labels->settled) {
            WARN("column '%s' has both '%s' and '%s', which count as different; if they are one, "
                 "use lower() in derive --replace",
                 column, cell_name(other), cell_name(label));
        }
    }
}

void case_watch_add(CaseWatch *watch, const Table *table) {
    if (watch->column_count == 0) {
        *watch = (CaseWatch){table->column_count, NEW(ColumnLabels, table->column_count)};
    }
    for (size_t c = 0; c < watch->column_count; c++) {
        ColumnLabels *labels = &watch->columns[c];
        const Column *column = &table->columns[c];
        for (size_t row = 0; row < table->row_count && !labels->settled; row++) {
            Cell cell = column->cells[row];
            uint64_t *recent = &labels->recent[cell_bits(cell) % RECENT_COUNT];
            if (cell_is_label(cell) && *recent != cell_bits(cell)) {
                *recent = cell_bits(cell);
                add_label(labels, column->name, cell);
            }
        }
    }
}

void case_watch_free(CaseWatch *watch) {
    for (size_t c = 0; c < watch->column_count; c++) {
        dictionary_free(&watch->columns[c].seen);
    }
    free(watch->columns);
}
