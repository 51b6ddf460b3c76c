#include "qlearn/trial_order.h"

#include "base/memory.h"

static bool has_repeats(const Cell *cells, const Trial *trials, size_t count) {
    OWNED double *numbers = NEW(double, count);
    for (size_t t = 0; t < count; t++) {
        numbers[t] = cells[trials[t].row];
    }
    qsort(numbers, count, sizeof *numbers, compare_doubles);
    for (size_t t = 1; t < count; t++) {
        if (numbers[t] == numbers[t - 1]) {
            return true;
        }
    }
    return false;
}

/* The first of these trials whose number falls, or 0. A count that restarts with each session or
 * context falls too, but it repeats its numbers, and rises more often than it falls. */
static size_t first_misplaced(const Cell *cells, const Trial *trials, size_t count) {
    size_t first = 0;
    size_t falls = 0;
    size_t rises = 0;
    for (size_t t = 1; t < count; t++) {
        const double step = cells[trials[t].row] - cells[trials[t - 1].row];
        if (isnan(step)) {
            return 0;
        }
        first = step < 0 && first == 0 ? t : first;
        falls += step < 0;
        rises += step > 0;
    }
    return falls > 2 * (rises + 1) || (falls > 0 && !has_repeats(cells, trials, count)) ? first : 0;
}

bool subjects_check_order(const Subjects *subjects, const Table *table, Error *err) {
    size_t column;
    if (!table_has(table, "trial", &column)) {
        return true;
    }
    for (size_t s = 0; s < subjects->count; s++) {
        const Trials *trials = &subjects->items[s];
        for (size_t first = 0, end = 0; first < trials->count; first = end) {
            const Trial *episode = &trials->items[first];
            while (end < trials->count && trials->items[end].episode == episode->episode) {
                end++;
            }
            const size_t t = first_misplaced(table->columns[column].cells, episode, end - first);
            if (t > 0) {
                return FAIL(err,
                            "column '%s' goes back in row %zu; put the rows in order of time with "
                            "derive --sort, "
                            "or rename the column if it does not count trials",
                            table->columns[column].name, table_row_number(table, episode[t].row));
            }
        }
    }
    return true;
}
