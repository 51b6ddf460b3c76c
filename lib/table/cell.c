#include "table/cell.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <float.h>
#include <strings.h>

Cell cell_label_bytes(const char *text, size_t size) {
    uint64_t bits = CELL_LABEL_TAG << 32 | intern_number(text, size);
    Cell cell;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

Cell cell_label(const char *text) {
    return cell_label_bytes(text, strlen(text));
}

Cell cell_of_word(const char *text, size_t size) {
    const bool is_true = size == strlen("true") && strncasecmp(text, "true", size) == 0;
    const bool is_false = size == strlen("false") && strncasecmp(text, "false", size) == 0;
    return is_true || is_false ? is_true : cell_label_bytes(text, size);
}

static bool spells_missing(const char *text, size_t size) {
    static const char *const spellings[] = {"", "NA", "n/a", "NaN", "#N/A"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strlen(spellings[i]) == size && strncasecmp(text, spellings[i], size) == 0) {
            return true;
        }
    }
    /* As JSON and SQL write it. Null with one capital is more likely a condition or a genotype. */
    return size == 4 && (memcmp(text, "null", size) == 0 || memcmp(text, "NULL", size) == 0);
}

static bool is_long_integer(const char *text, size_t size) {
    size_t digits = 0;
    while (size > DBL_DIG && digits < size && text[digits] >= '0' && text[digits] <= '9') {
        digits++;
    }
    return digits == size;
}

Cell cell_parse(const char *text, size_t size) {
    double number;
    if (number_parse(text, size, &number) && !is_long_integer(text, size)) {
        return number;
    }
    return spells_missing(text, size) ? CELL_MISSING : cell_of_word(text, size);
}

Cell cell_of_text(const char *text) {
    return cell_parse(text, strlen(text));
}

const char *cell_text(Cell cell, char buffer[NUMBER_TEXT_SIZE]) {
    if (cell_is_number(cell)) {
        number_format(cell, buffer);
        return buffer;
    }
    const char *text = cell_is_label(cell) ? intern_text((uint32_t)cell_bits(cell)) : NULL;
    return text ? text : "";
}

const char *cell_name(Cell cell) {
    char buffer[NUMBER_TEXT_SIZE];
    return intern(cell_text(cell, buffer));
}

bool cell_differs_in_case(Cell a, Cell b) {
    char unused[NUMBER_TEXT_SIZE];
    return cell_is_label(a) && cell_is_label(b) && !cell_equal(a, b) &&
           strcasecmp(cell_text(a, unused), cell_text(b, unused)) == 0;
}

Cell cell_lowered(Cell cell) {
    if (!cell_is_label(cell)) {
        return cell;
    }
    OWNED_BY(buffer_free) Buffer text = {0};
    buffer_add_text(&text, cell_name(cell));
    for (size_t i = 0; i < text.size; i++) {
        text.bytes[i] = (char)tolower((unsigned char)text.bytes[i]);
    }
    return cell_label(buffer_text(&text));
}
