#include "formats/locale_numbers.h"

#include "base/decimal.h"
#include "base/memory.h"

enum { LONGEST_NUMBER = 64, GROUP_DIGITS = 3 };

static size_t count_digits(const char *text) {
    return strspn(text, "0123456789");
}

/* The length of a thousands separator at `text`; 0 when there is none. */
static size_t group_separator(const char *text, DecimalMark mark) {
    static const char *const spaces[] = {"\u00a0", "\u202f", "\u2009", "'"};
    if (text[0] == (mark == DECIMAL_COMMA ? '.' : ',') || text[0] == ' ') {
        return 1;
    }
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        if (text[0] == spaces[i][0] && strncmp(text, spaces[i], strlen(spaces[i])) == 0) {
            return strlen(spaces[i]);
        }
    }
    return 0;
}

/* Writes the number as C does, and returns its length, or 0 if it is not one. Unless they are
 * `expected`, groups of thousands count only before a decimal mark, which shows what they are. */
static size_t respell(const char *text, size_t size, DecimalMark mark, bool expected, char *plain) {
    static const char minus[] = "\u2212";
    const char point = mark == DECIMAL_COMMA ? ',' : '.';
    if (size >= LONGEST_NUMBER) {
        return 0;
    }
    char *to = plain;
    if (strncmp(text, minus, strlen(minus)) == 0) {
        *to++ = '-';
        text += strlen(minus);
    } else if (*text == '-' || *text == '+') {
        *to++ = *text++;
    }
    const size_t leading = count_digits(text);
    to = mempcpy(to, text, leading);
    text += leading;
    bool grouped = false;
    for (size_t skip;
         leading >= 1 && leading <= GROUP_DIGITS && (skip = group_separator(text, mark)) > 0 &&
         count_digits(text + skip) == GROUP_DIGITS;
         text += skip + GROUP_DIGITS) {
        to = mempcpy(to, text + skip, GROUP_DIGITS);
        grouped = true;
    }
    if (*text == point) {
        *to++ = '.';
        text++;
    } else if ((grouped && !expected) || *text == '.') {
        return 0;
    }
    const size_t length = (size_t)(stpcpy(to, text) - plain);
    double value;
    return number_parse(plain, length, &value) ? length : 0;
}

/* Whether it has the form of 1,234, with this character for the comma. */
static bool could_be_thousands(const char *text, char separator) {
    text += *text == '-';
    const size_t leading = count_digits(text);
    return leading >= 1 && leading <= GROUP_DIGITS && text[0] != '0' &&
           text[leading] == separator && count_digits(text + leading + 1) == GROUP_DIGITS &&
           text[leading + 1 + GROUP_DIGITS] == '\0';
}

DecimalMark locale_number_evidence(const char *text, size_t size, char separator) {
    char plain[LONGEST_NUMBER];
    if (strpbrk(text, ".,") == NULL || could_be_thousands(text, separator == ';' ? '.' : ',')) {
        return DECIMAL_UNKNOWN;
    }
    if (respell(text, size, DECIMAL_POINT, false, plain) > 0) {
        return DECIMAL_POINT;
    }
    return respell(text, size, DECIMAL_COMMA, false, plain) > 0 ? DECIMAL_COMMA : DECIMAL_UNKNOWN;
}

Cell locale_number_cell(const char *text, size_t size, DecimalMark mark) {
    /* Of the words, only true, false, NA and their like are not labels. */
    const int initial = text[0] | 0x20;
    if (initial >= 'a' && initial <= 'z' && initial != 'n' && initial != 't' && initial != 'f') {
        return cell_label_bytes(text, size);
    }
    double value;
    if (decimal_read(text, size, mark == DECIMAL_COMMA ? ',' : '.', &value)) {
        return value;
    }
    bool unusual = false;
    for (size_t i = 0; i < size; i++) {
        const char c = text[i];
        unusual |= c == ',' || c == ' ' || c == '\'' || (c & 0x80) != 0 ||
                   (c == '.' && mark == DECIMAL_COMMA);
    }
    if (!unusual) {
        return cell_parse(text, size);
    }
    char plain[LONGEST_NUMBER];
    const size_t length = respell(text, size, mark, false, plain);
    return length > 0 ? cell_parse(plain, length) : cell_label_bytes(text, size);
}

bool locale_number_is_grouped(const char *text, DecimalMark mark) {
    char plain[LONGEST_NUMBER];
    const char *digits = text + strcspn(text, "0123456789");
    return group_separator(digits + count_digits(digits), mark) > 0 &&
           respell(text, strlen(text), mark, false, plain) > 0;
}

Cell locale_grouped_cell(const char *text, size_t size, DecimalMark mark) {
    char plain[LONGEST_NUMBER];
    const size_t length = respell(text, size, mark, true, plain);
    return length > 0 ? cell_parse(plain, length) : locale_number_cell(text, size, mark);
}
