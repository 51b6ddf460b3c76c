/* Users' text, made fit to show. Results are interned. */
#pragma once

#include "table/table.h"

/* Valid UTF-8 on one line: a control character becomes a space, and a stray byte U+FFFD. */
const char *label_clean(const char *text);
/* The same, ending in an ellipsis where it would be longer than `limit` characters. */
const char *label_shorten(const char *text, size_t limit);

/* "first, second", or the one that is not empty. */
const char *label_join(const char *first, const char *second);
/* "uV^2/Hz" as "µV²/Hz". */
const char *label_unit(const char *unit);
/* "name (unit)", or the name alone where there is no unit. */
const char *label_with_unit(const char *name, const char *unit);
/* Rounded to `digits` significant digits, but a whole number in full; with a true minus sign. */
const char *label_number(double value, int digits);
const char *label_fixed(double value, int decimals);
/* 10⁻³ for -3. */
const char *label_power_of_ten(int exponent);
/* A label, or a number to six digits. */
const char *label_cell(Cell cell);
