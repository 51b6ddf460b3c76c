#include "table/label_check.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/text.h"
#include "cli/report.h"

#include <fnmatch.h>

static void list_value(LabelCheck *check, Cell cell) {
    for (size_t i = 0; i < check->listed_count; i++) {
        if (cell_equal(check->listed[i], cell)) {
            return;
        }
    }
    check->listed[check->listed_count++] = cell;
}

static bool is_new_label(LabelCheck *check, Cell cell) {
    const size_t number = (uint32_t)cell_bits(cell);
    if (number >= check->known_count) {
        const size_t count = size_max(number + 1, 2 * check->known_count);
        RESIZE(check->known, count);
        memset(check->known + check->known_count, 0, count - check->known_count);
        check->known_count = count;
    }
    const bool is_new = !check->known[number];
    check->known[number] = true;
    return is_new;
}

bool label_check_add(LabelCheck *check, const Cell *cells, size_t count, Error *err) {
    for (size_t row = 0; row < count; row++) {
        const Cell cell = cells[row];
        if (cell_is_label(cell) ? !is_new_label(check, cell) : isnan(cell) || check->found) {
            continue;
        }
        if (!check->is_pattern && cell_differs_in_case(cell, check->sought)) {
            return FAIL(err,
                        "the data have '%s', which differs from '%s' only in letter case; spell it "
                        "so, or compare with lower() to join the two, or with like to part them",
                        cell_name(cell), cell_name(check->sought));
        }
        char text[NUMBER_TEXT_SIZE];
        check->found = check->found || (check->is_pattern ? fnmatch(cell_name(check->sought),
                                                                    cell_text(cell, text), 0) == 0
                                                          : cell_equal(cell, check->sought));
        if (check->listed_count < COUNT_OF(check->listed)) {
            list_value(check, cell);
        }
    }
    return true;
}

void label_check_report(const LabelCheck *check, const char *option) {
    if (check->found || check->listed_count == 0) {
        return;
    }
    OWNED_BY(names_free) Names values = {0};
    for (size_t i = 0; i < check->listed_count; i++) {
        names_add(&values, i < LISTED_VALUES ? cell_name(check->listed[i]) : "...");
    }
    WARN("%s: no row has '%s'; the values are %s", option, cell_name(check->sought),
         names_join(&values));
}

void label_check_free(LabelCheck *check) {
    free(check->known);
}
