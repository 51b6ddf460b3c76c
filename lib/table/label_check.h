/* Compares a label that an expression spells out with the values that it is tested against, so
 * that a slip of the keyboard does not quietly select nothing. */
#pragma once

#include "base/error.h"
#include "table/cell.h"

enum { LISTED_VALUES = 12 };

/* Starts as {0}, with `sought` given. */
typedef struct {
    Cell sought;
    bool is_pattern; /* of like, which heeds letter case on purpose */
    bool found;
    size_t listed_count;
    Cell listed[LISTED_VALUES + 1]; /* the first values met; one more shows that the list is cut */
    size_t known_count;
    bool *known; /* for each interned text, whether it has been met */
} LabelCheck;

/* Fails at a label that differs from the sought one in letter case alone. */
CHECKED bool label_check_add(LabelCheck *check, const Cell *cells, size_t count, Error *err);
/* Warns if there were values, and the sought label was not among them. */
void label_check_report(const LabelCheck *check, const char *option);
void label_check_free(LabelCheck *check);
