/* What a field of a text table means, however its numbers are spelt: 0,5 or 1,234.5 or 1 234,5. */
#pragma once

#include "table/cell.h"

typedef enum { DECIMAL_UNKNOWN, DECIMAL_POINT, DECIMAL_COMMA } DecimalMark;

/* The mark that a field speaks for. 1,234 could have a thousands separator, and so speaks for a
 * decimal comma only between semicolons, where 1.234 is the doubtful one. */
DecimalMark locale_number_evidence(const char *text, size_t size, char separator);

/* A number that does not agree with `mark` stays text, and so is refused where it is computed on.
 * While the mark is unknown, a point is a decimal point. */
Cell locale_number_cell(const char *text, size_t size, DecimalMark mark);

/* Whether it is a number such as 1,234.5, which shows how its column sets thousands apart. */
bool locale_number_is_grouped(const char *text, DecimalMark mark);
/* For such a column, in which 1,234 is a number too. */
Cell locale_grouped_cell(const char *text, size_t size, DecimalMark mark);
