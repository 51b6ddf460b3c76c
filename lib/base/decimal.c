#include "base/decimal.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { MOST_DIGITS = 19 };

__extension__ typedef unsigned __int128 Wide;

typedef struct {
    uint64_t value;
    uint64_t reciprocal; /* shifted to fill all 64 bits, and rounded down */
} Power;

#define POWER(value)                                                                               \
    { value, (uint64_t)((((Wide)1 << 127) - 1) / ((uint64_t)(value) << __builtin_clzll(value))) }
#define FOUR_POWERS(first)                                                                         \
    POWER(first), POWER(10 * (first)), POWER(100 * (first)), POWER(1000 * (first))

static const Power powers_of_ten[MOST_DIGITS + 1] = {
    FOUR_POWERS(1ULL), FOUR_POWERS(10000ULL), FOUR_POWERS(100000000ULL),
    FOUR_POWERS(1000000000000ULL), FOUR_POWERS(10000000000000000ULL)};

/* For more digits than a double holds. The upper half of the product is short of the quotient by
 * under two units, which can matter only when it lies about midway between two doubles. */
static inline bool divide_widely(uint64_t digits, Power power, double *value) {
    enum { MIDWAY = 1 << 9, DOUBT = 4 };
    const int shift = __builtin_clzll(digits);
    const uint64_t product = (uint64_t)((Wide)(digits << shift) * power.reciprocal >> 64);
    const int carry = (int)(product >> 63);
    const uint64_t quotient = product >> carry;
    const uint64_t scale_bits =
        (uint64_t)(DBL_MAX_EXP - 1 - 63 + carry - shift + __builtin_clzll(power.value))
        << (DBL_MANT_DIG - 1);
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    *value = (double)(int64_t)quotient * scale;
    return (quotient + DOUBT - MIDWAY) % (2 * (uint64_t)MIDWAY) > DOUBT;
}

/* Eight bytes less '0', with the first as the lowest. */
static inline uint64_t load_digits(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return le64toh(word) ^ UINT64_C(0x3030303030303030);
}

/* Some bit is set in the first byte that is no digit, and perhaps in later ones. */
static inline uint64_t find_others(uint64_t word) {
    return (word | (word + UINT64_C(0x0606060606060606))) & UINT64_C(0xf0f0f0f0f0f0f0f0);
}

/* Neighbours are joined in pairs, three times. */
static inline uint64_t join_digits(uint64_t word) {
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

/* A number written in full, such as 1234.5678901234567, whose length varies from row to row. It is
 * read without a loop, if it has 1 to 7 digits before its mark and 9 or more after. */
static inline bool read_long_fraction(const char *text, size_t size, char mark, uint64_t *digits,
                                      size_t *places) {
    const uint64_t head = load_digits(text);
    const size_t whole = (size_t)__builtin_ctzll(find_others(head) | UINT64_C(1) << 63) / 8;
    *places = size - whole - 1;
    if (whole == 0 || text[whole] != mark || *places <= 8) {
        return false;
    }
    /* Those after the mark are taken from the end: eight, up to eight, and up to two. */
    const size_t extra = *places > 16 ? *places - 16 : 0;
    const uint64_t first = load_digits(text + whole + 1) << 1 << (63 - 8 * extra);
    const uint64_t middle = load_digits(text + whole + 1 + extra) << 8 * (16 + extra - *places);
    const uint64_t last = load_digits(text + size - 8);
    *digits = join_digits(head << 8 * (8 - whole)) * powers_of_ten[*places].value +
              (10 * (first >> 48 & 0xff) + (first >> 56)) * powers_of_ten[16].value +
              join_digits(middle) * powers_of_ten[8].value + join_digits(last);
    return (find_others(first) | find_others(middle) | find_others(last)) == 0;
}

static inline const char *read_digits(const char *text, const char *end, uint64_t *digits) {
    for (; text < end && (unsigned char)(*text - '0') <= 9; text++) {
        *digits = *digits * 10 + (uint64_t)(*text - '0');
    }
    return text;
}

bool decimal_read(const char *text, size_t size, char mark, double *value) {
    const char *end = text + size;
    const bool negative = size > 0 && *text == '-';
    uint64_t digits = 0;
    size_t places = 0;
    if (size - negative > 10 && size - negative <= MOST_DIGITS + 1 &&
        read_long_fraction(text + negative, size - negative, mark, &digits, &places) &&
        digits > 0 && divide_widely(digits, powers_of_ten[places], value)) {
        *value = copysign(*value, 0.5 - negative);
        return true;
    }
    digits = places = 0;
    const char *stop = read_digits(text + negative, end, &digits);
    const size_t whole = (size_t)(stop - text) - negative;
    if (stop < end && *stop == mark) {
        places = (size_t)(end - stop) - 1;
        stop = read_digits(stop + 1, end, &digits);
    }
    if (stop != end || whole == 0 || whole + places > (places > 0 ? MOST_DIGITS : DBL_DIG)) {
        return false;
    }
    if (digits < UINT64_C(1) << DBL_MANT_DIG) {
        *value = places > 0 ? (double)(int64_t)digits / (double)powers_of_ten[places].value
                            : (double)(int64_t)digits;
    } else if (!divide_widely(digits, powers_of_ten[places], value)) {
        return false;
    }
    *value = copysign(*value, 0.5 - negative);
    return true;
}
