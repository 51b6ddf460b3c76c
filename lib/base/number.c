#include "base/number.h"

#include "base/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

bool number_parse(const char *text, size_t size, double *value) {
    if (decimal_read(text, size, '.', value)) {
        return true;
    }
    char copy[LONGEST_NUMBER + 1];
    if (size == 0 || size > LONGEST_NUMBER) {
        return false;
    }
    memcpy(copy, text, size);
    copy[size] = '\0';
    /* strtod alone would also take spaces, hexadecimal, "inf" and "nan". */
    if (strspn(copy, "0123456789+-.eE") != size) {
        return false;
    }
    char *end;
    *value = strtod(copy, &end);
    return end == copy + size && isfinite(*value);
}
