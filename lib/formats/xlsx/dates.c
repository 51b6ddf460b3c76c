#include "formats/xlsx/dates.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

NumberStyle style_of_builtin(long format_id) {
    const bool east_asian_time = format_id == 32 || format_id == 33;
    if ((format_id >= 18 && format_id <= 21) || (format_id >= 45 && format_id <= 47) ||
        east_asian_time) {
        return SHOWS_TIME;
    }
    const bool dated = (format_id >= 14 && format_id <= 22) ||
                       (format_id >= 27 && format_id <= 36) || (format_id >= 50 && format_id <= 58);
    return dated ? SHOWS_DATE : SHOWS_NUMBER;
}

/* The last character of the literal, colour or locale that starts here; `code` if none does. */
static const char *end_of_literal(const char *code) {
    if (strchr("\\_*", code[0]) != NULL) {
        return code + (code[1] != '\0');
    }
    const bool elapsed = code[0] == '[' && code[1 + strspn(code + 1, "hHmMsS")] == ']';
    if (code[0] == '"' || (code[0] == '[' && !elapsed)) {
        const char *end = strchrnul(code + 1, code[0] == '"' ? '"' : ']');
        return end - (*end == '\0');
    }
    return code;
}

NumberStyle style_of_code(const char *code) {
    NumberStyle style = SHOWS_NUMBER;
    for (; *code != '\0' && *code != ';'; code = end_of_literal(code) + 1) {
        const int letter = tolower((unsigned char)*code);
        if (letter == 'y' || letter == 'd') {
            return SHOWS_DATE;
        }
        /* Alone, m is the month. */
        if (letter == 'h' || letter == 's' ||
            (letter == '[' && tolower((unsigned char)code[1]) == 'm' &&
             end_of_literal(code) == code)) {
            style = SHOWS_TIME;
        } else if (letter == 'm' && style == SHOWS_NUMBER) {
            style = SHOWS_DATE;
        }
    }
    return style;
}

static void write_time(Buffer *text, int64_t ms) {
    buffer_printf(text, "%02d:%02d:%02d", (int)(ms / 3600000), (int)(ms / 60000 % 60),
                  (int)(ms / 1000 % 60));
    if (ms % 1000 != 0) {
        buffer_printf(text, ".%03d", (int)(ms % 1000));
    }
}

bool serial_date_write(Buffer *text, double days, NumberStyle style, bool from_1904) {
    enum { DAY_MS = 86400000, DAYS_TO_1970 = 25569, DAYS_TO_1904 = 1462, DAYS_TO_10000 = 2958466 };
    enum { FALSE_LEAP_DAY = 60 }; /* Excel takes 1900 for a leap year */
    if (!(days >= 0 && days < DAYS_TO_10000)) {
        return false;
    }
    const int64_t ms = llround(days * DAY_MS);
    int64_t day = ms / DAY_MS;
    if (style == SHOWS_TIME || (day == 0 && !from_1904)) {
        write_time(text, ms);
        return true;
    }
    day += from_1904 ? DAYS_TO_1904 : day < FALSE_LEAP_DAY;
    const time_t midnight = (day - DAYS_TO_1970) * (DAY_MS / 1000);
    struct tm date;
    gmtime_r(&midnight, &date);
    buffer_printf(text, "%04d-%02d-%02d", date.tm_year + 1900, date.tm_mon + 1, date.tm_mday);
    if (ms % DAY_MS != 0) {
        buffer_add_text(text, " ");
        write_time(text, ms % DAY_MS);
    }
    return true;
}
