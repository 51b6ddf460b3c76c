#include "table/case_watch.h"

#include "base/text.h"
#include "cli/report.h"

/* A column with more holds identifiers that nobody typed. */
enum { MOST_LABELS = 1024 };

/* A program may group by one column several times. */
static void warn_once(const char *column, Cell a, Cell b) {
    static Names warned;
    if (!names_find(&warned, column, NULL)) {
        names_add(&warned, column);
        WARN("column '%s' has both '%s' and '%s', which count as different; if they are one, "
             "use lower() in derive --replace",
             column, cell_name(a), cell_name(b));
    }
}

void case_watch_add(CaseWatch *watch, const char *column, Cell cell) {
    const size_t known = watch->labels.count;
    if (watch->settled || !cell_is_label(cell) ||
        dictionary_add(&watch->labels, &cell, sizeof cell) < known) {
        return;
    }
    /* Until there is a pair, both dictionaries number the labels alike. */
    const Cell lowered = cell_lowered(cell);
    const size_t first = dictionary_add(&watch->lowered, &lowered, sizeof lowered);
    watch->settled = first < known || known == MOST_LABELS;
    if (first < known) {
        warn_once(column, *(const Cell *)watch->labels.entries[first].key, cell);
    }
}

void case_watch_free(CaseWatch *watch) {
    dictionary_free(&watch->labels);
    dictionary_free(&watch->lowered);
}
