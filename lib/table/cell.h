/* One value of a table: a number, a label (text), or missing.
 *
 * A cell is a double, so that a column of numbers is a plain array to compute on. Missing is NaN,
 * and a label is a NaN that carries the number of its interned text. Columns are checked with
 * table_numbers before any arithmetic. */
#pragma once

#include "base/number.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef double Cell;

#define CELL_MISSING ((Cell)NAN)
#define CELL_LABEL_TAG UINT64_C(0x7ffc0001) /* the upper half of a label's bits */

static inline uint64_t cell_bits(Cell cell) {
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return bits;
}

static inline bool cell_is_number(Cell cell) {
    return !isnan(cell);
}

static inline bool cell_is_label(Cell cell) {
    return cell_bits(cell) >> 32 == CELL_LABEL_TAG;
}

static inline bool cell_is_missing(Cell cell) {
    return isnan(cell) && !cell_is_label(cell);
}

/* Equal for equal cells: every missing cell has one key, and so have 0 and -0. */
static inline uint64_t cell_key(Cell cell) {
    if (cell_is_missing(cell)) {
        return cell_bits(CELL_MISSING);
    }
    return cell == 0 ? 0 : cell_bits(cell);
}

static inline bool cell_equal(Cell a, Cell b) {
    return cell_key(a) == cell_key(b);
}

/* For a number from a file, whose NaN could have the bits of a label. */
static inline Cell cell_of_number(double number) {
    return isnan(number) ? CELL_MISSING : number;
}

/* A label with this UTF-8 text. */
Cell cell_label(const char *text);
Cell cell_label_bytes(const char *text, size_t size);

/* The same, except that true and false, in any case, are 1 and 0. */
Cell cell_of_word(const char *text, size_t size);
/* What typed text means, in a file or on the command line: a number where it spells one (so 1.0
 * equals 1); missing for "", null, NULL, and NA, n/a, #N/A and NaN in any case; otherwise a word.
 * Whole numbers of over 15 digits are identifiers that a double would corrupt, and stay labels. */
Cell cell_parse(const char *text, size_t size);
Cell cell_of_text(const char *text);

/* Whether both are labels, and differ in nothing but the case of ASCII letters. */
bool cell_differs_in_case(Cell a, Cell b);
/* A label with its ASCII letters in lower case, and any other cell as it is. */
Cell cell_lowered(Cell cell);

/* A label's text, a number's digits (written to `buffer`), or "" when missing. */
const char *cell_text(Cell cell, char buffer[NUMBER_TEXT_SIZE]);
/* The same, interned: for names and messages, not for every row. */
const char *cell_name(Cell cell);
