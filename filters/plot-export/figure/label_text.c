#include "plot-export/figure/label_text.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <locale.h>
#include <stdio.h>
#include <wchar.h>
#include <wctype.h>

const char *label_shorten(const char *text, size_t limit) {
    static locale_t utf8;
    utf8 = utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t former = uselocale(utf8);
    OWNED_BY(buffer_free) Buffer clean = {0};
    const char *end = text + strlen(text);
    for (size_t count = 0; text < end && count < limit; count++) {
        wchar_t letter;
        size_t size = mbrtowc(&letter, text, (size_t)(end - text), &(mbstate_t){0});
        /* XML has no place for U+FFFE and U+FFFF. */
        if (size > 4 || letter > 0x10ffff || letter == 0xfffe || letter == 0xffff) {
            buffer_add_text(&clean, "\ufffd");
            size = size > 4 ? 1 : size;
        } else if (iswcntrl((wint_t)letter)) {
            buffer_add_text(&clean, " ");
        } else {
            buffer_add(&clean, text, size);
        }
        text += size;
    }
    uselocale(former);
    buffer_add_text(&clean, text < end ? "…" : "");
    return intern(buffer_text(&clean));
}

const char *label_clean(const char *text) {
    return label_shorten(text, SIZE_MAX);
}

const char *label_join(const char *first, const char *second) {
    return intern_format("%s%s%s", first, *first && *second ? ", " : "", second);
}

static const char *replace(const char *text, const char *part, const char *replacement) {
    const char *found = strstr(text, part);
    return found ? intern_format("%.*s%s%s", (int)(found - text), text, replacement,
                                 found + strlen(part))
                 : intern(text);
}

const char *label_unit(const char *unit) {
    return replace(replace(unit, "uV", "µV"), "^2", "²");
}

const char *label_with_unit(const char *name, const char *unit) {
    return *unit ? intern_format("%s (%s)", name, label_unit(unit)) : intern(name);
}

const char *label_number(double value, int digits) {
    double size = fabs(value);
    bool whole = size < 1e15 && (size == floor(size) || size >= pow(10, digits - 1));
    char text[NUMBER_TEXT_SIZE];
    snprintf(text, sizeof text, whole ? "%.*f" : "%.*g", whole ? 0 : digits, size);
    return intern_format("%s%s", value < 0 ? "−" : "", text);
}

const char *label_fixed(double value, int decimals) {
    return intern_format("%s%.*f", value < 0 ? "−" : "", decimals, fabs(value));
}

const char *label_power_of_ten(int exponent) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    OWNED_BY(buffer_free) Buffer text = {0};
    buffer_add_text(&text, "10");
    for (const char *digit = intern_format("%d", exponent); *digit; digit++) {
        buffer_add_text(&text, *digit == '-' ? "⁻" : raised[*digit - '0']);
    }
    return intern(buffer_text(&text));
}

const char *label_cell(Cell cell) {
    if (cell_is_missing(cell)) {
        return "missing";
    }
    return cell_is_number(cell) ? label_number(cell, 6) : cell_name(cell);
}
