#include "model/covariate.h"

bool subject_covariate(const Subjects *subjects, size_t subject, const Table *table, size_t column,
                       Cell *cell, Error *err) {
    const Trials *trials = &subjects->items[subject];
    const char *name = table->columns[column].name;
    *cell = CELL_MISSING;
    for (size_t t = 0; t < trials->count; t++) {
        Cell next = table->columns[column].cells[trials->items[t].row];
        if (!cell_is_missing(*cell) && !cell_is_missing(next) && !cell_equal(*cell, next)) {
            return FAIL(err, "%s has both '%s' and '%s' in column '%s'; add that column to --by",
                        groups_describe(&subjects->episodes.groups, table, subject),
                        cell_name(*cell), cell_name(next), name);
        }
        *cell = cell_is_missing(next) ? *cell : next;
    }
    return cell_is_label(*cell) || isfinite(*cell) ||
           FAIL(err, "%s has no value in column '%s'; fill it in, or leave it out with --where",
                groups_describe(&subjects->episodes.groups, table, subject), name);
}
