#include "contrast/levels.h"

#include "cli/report.h"

#include <strings.h>

enum { MOST_OTHERS = 8 };

bool levels_init(Levels *levels, const Table *table, const char *column, const Names *named,
                 Error *err) {
    *levels =
        (Levels){.name = column, .named = named->count > 0, .cells = {CELL_MISSING, CELL_MISSING}};
    for (size_t i = 0; i < named->count; i++) {
        levels->cells[i] = cell_of_text(named->items[i]);
    }
    if (levels->named && cell_equal(levels->cells[LEVEL_A], levels->cells[LEVEL_B])) {
        return FAIL_USAGE(err, "--levels names one value twice; give two that differ");
    }
    return table_find(table, column, &levels->column, err);
}

bool levels_of_row(Levels *levels, const Table *table, size_t row, size_t *level, Error *err) {
    Cell cell = table->columns[levels->column].cells[row];
    *level = LEVEL_COUNT;
    if (cell_is_missing(cell)) {
        return true;
    }
    if (levels->named) {
        case_watch_add(&levels->cases, table->columns[levels->column].name, cell);
    }
    for (size_t i = 0; i < LEVEL_COUNT; i++) {
        if (cell_equal(cell, levels->cells[i]) || (!levels->named && !levels->seen[i])) {
            levels->cells[i] = cell;
            levels->seen[i] = true;
            *level = i;
            return true;
        }
    }
    if (!levels->named) {
        return FAIL(err,
                    "row %zu: column %s has a third value, %s, after %s and %s; choose two "
                    "with --levels",
                    table_row_number(table, row), levels->name, cell_name(cell),
                    cell_name(levels->cells[LEVEL_A]), cell_name(levels->cells[LEVEL_B]));
    }
    /* They are wanted only while a level has yet to occur. */
    if (!(levels->seen[LEVEL_A] && levels->seen[LEVEL_B]) && levels->others.count < MOST_OTHERS &&
        !names_find(&levels->others, cell_name(cell), NULL)) {
        names_add(&levels->others, cell_name(cell));
    }
    return true;
}

bool levels_finish(const Levels *levels, Error *err) {
    if (levels->seen[LEVEL_A] && levels->seen[LEVEL_B]) {
        return true;
    }
    if (!levels->named) {
        return FAIL(err, "column %s has fewer than two values; give --between one that has two",
                    levels->name);
    }
    const char *absent = cell_name(levels->cells[levels->seen[LEVEL_A] ? LEVEL_B : LEVEL_A]);
    for (size_t i = 0; i < levels->others.count; i++) {
        if (strcasecmp(absent, levels->others.items[i]) == 0) {
            return FAIL(err, "column %s never has the value %s; give %s in --levels", levels->name,
                        absent, levels->others.items[i]);
        }
    }
    /* A good learner may never make the worse choice, and that must not stop a study. */
    WARN("column %s never has the value %s, so nothing is compared (other values: %s)",
         levels->name, absent, names_join(&levels->others));
    return true;
}

void levels_free(Levels *levels) {
    names_free(&levels->others);
    case_watch_free(&levels->cases);
}
