#include "base/decimal.h"

#include <endian.h>
#include <float.h>
#include <stdint.h>
#include <string.h>

enum { MOST_DIGITS = 19 };

static const double powers_of_ten[MOST_DIGITS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                      1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                      1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

/* A quotient of two exact numbers is rounded correctly. Rounding it again, from long double to
 * double, can go wrong only when it lies just midway between two doubles. */
static bool divide_widely(uint64_t digits, double power, double *value) {
    const long double quotient = (long double)digits / power;
    *value = (double)quotient;
    const long double mirrored = 2 * quotient - *value;
    return LDBL_MANT_DIG >= 64 && (quotient == *value || (double)mirrored != mirrored);
}

/* Of eight bytes, with the first as the lowest. Neighbours are joined in pairs, three times. */
static inline bool read_eight_digits(const char *text, uint64_t *value) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = le64toh(word) ^ UINT64_C(0x3030303030303030);
    if (((word | (word + UINT64_C(0x0606060606060606))) & UINT64_C(0xf0f0f0f0f0f0f0f0)) != 0) {
        return false;
    }
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = (word * 10000 + (word >> 32)) & UINT32_MAX;
    return true;
}

static inline const char *read_digits(const char *text, const char *end, uint64_t *digits) {
    for (uint64_t eight; end - text >= 8 && read_eight_digits(text, &eight); text += 8) {
        *digits = *digits * 100000000 + eight;
    }
    for (; text < end && (unsigned char)(*text - '0') <= 9; text++) {
        *digits = *digits * 10 + (uint64_t)(*text - '0');
    }
    return text;
}

bool decimal_read(const char *text, size_t size, char mark, double *value) {
    const char *end = text + size;
    const bool negative = size > 0 && *text == '-';
    uint64_t digits = 0;
    const char *stop = read_digits(text + negative, end, &digits);
    const size_t whole = (size_t)(stop - text) - negative;
    size_t places = 0;
    if (stop < end && *stop == mark) {
        places = (size_t)(end - stop) - 1;
        stop = read_digits(stop + 1, end, &digits);
    }
    if (stop != end || whole == 0 || whole + places > (places > 0 ? MOST_DIGITS : DBL_DIG)) {
        return false;
    }
    if (digits < UINT64_C(1) << DBL_MANT_DIG) {
        *value =
            places > 0 ? (double)(int64_t)digits / powers_of_ten[places] : (double)(int64_t)digits;
    } else if (!divide_widely(digits, powers_of_ten[places], value)) {
        return false;
    }
    *value = negative ? -*value : *value;
    return true;
}
