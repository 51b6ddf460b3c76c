#include "table/spelling.h"

#include "base/memory.h"
#include "cli/report.h"

/* A column with more holds notes or identifiers, and is not one to group or choose by. */
enum { MOST_LABELS = 256 };

typedef struct ColumnLabels {
    Dictionary seen; /* of cells */
    Cell latest;
    bool settled;
} ColumnLabels;

static void add_label(ColumnLabels *labels, const char *column, Cell label) {
    size_t known = labels->seen.count;
    labels->latest = label;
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

void spelling_check(Spelling *spelling, const Table *table) {
    if (spelling->column_count == 0) {
        *spelling = (Spelling){table->column_count, NEW(ColumnLabels, table->column_count)};
    }
    for (size_t c = 0; c < spelling->column_count; c++) {
        ColumnLabels *labels = &spelling->columns[c];
        const Column *column = &table->columns[c];
        for (size_t row = 0; row < table->row_count && !labels->settled; row++) {
            Cell cell = column->cells[row];
            if (cell_is_label(cell) && !cell_equal(cell, labels->latest)) {
                add_label(labels, column->name, cell);
            }
        }
    }
}

void spelling_free(Spelling *spelling) {
    for (size_t c = 0; c < spelling->column_count; c++) {
        dictionary_free(&spelling->columns[c].seen);
    }
    free(spelling->columns);
}
