/* A double stands for every real number that rounds to it. Its text is the decimal with the fewest
 * digits among those, found with exact integers for the sizes that are usual in data. */
#include "base/number.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Between these, the products below fit in 128 bits, and no decimal falls on a rounding tie. */
#define SMALLEST_USUAL 1e-14
#define LARGEST_USUAL 1e15

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, MOST_DIGITS = 20 };

__extension__ typedef unsigned __int128 Wide;

/* digits x 10^exponent */
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

/* The whole numbers from low to high, in units of 10^exponent, all read back as the value. */
typedef struct {
    uint64_t low;
    uint64_t high;
    uint64_t unit; /* in the units that it started with */
    int exponent;
} Candidates;

static Wide power_of_five(int power) {
    static const uint64_t small[] = {1, 5, 25, 125, 625, 3125, 15625, 78125};
    static const uint64_t large[] = {1, 390625, 152587890625, 59604644775390625};
    return (Wide)small[power % 8] * large[power / 8];
}

static inline void drop_digits(Candidates *candidates, uint64_t divisor, int count) {
    uint64_t low = (candidates->low + divisor - 1) / divisor;
    uint64_t high = candidates->high / divisor;
    if (low <= high) {
        *candidates =
            (Candidates){low, high, candidates->unit * divisor, candidates->exponent + count};
    }
}

static Decimal shortest_decimal(double size) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    uint64_t fraction = bits & ((UINT64_C(1) << FRACTION_BITS) - 1);
    int exponent = (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS;
    /* Times 10^scale, the value has 17 or 18 digits. 78913 / 2^18 is log10(2). */
    int scale = 16 - ((exponent * 78913) >> 18);
    /* In quarters of the step to the next double, which below a power of two is half as long. */
    Wide quarter = power_of_five(scale);
    Wide exact = quarter * 4 * (fraction | UINT64_C(1) << FRACTION_BITS);
    int shift = FRACTION_BITS + 2 - exponent - scale;
    Candidates candidates = {(uint64_t)((exact - (fraction ? 2 : 1) * quarter) >> shift) + 1,
                             (uint64_t)((exact + 2 * quarter) >> shift), 1, -scale};
    drop_digits(&candidates, 10000000000000000, 16);
    drop_digits(&candidates, 100000000, 8);
    drop_digits(&candidates, 10000, 4);
    drop_digits(&candidates, 100, 2);
    drop_digits(&candidates, 10, 1);

    uint64_t nearest = candidates.low;
    if (candidates.high > candidates.low) {
        nearest = ((uint64_t)(exact >> (shift - 1)) + candidates.unit) / (2 * candidates.unit);
        nearest = nearest < candidates.low ? candidates.low : nearest;
    }
    return (Decimal){nearest, candidates.exponent};
}

/* Writes backwards from `end`, two digits at a time, and returns the start. */
static char *write_digits(uint64_t number, char *end) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; number >= 100; number /= 100) {
        end -= 2;
        memcpy(end, pairs + 2 * (number % 100), 2);
    }
    memcpy(end - 2, pairs + 2 * number, 2);
    return end - (number >= 10 ? 2 : 1);
}

/* As printf's %g lays it out. The exponent is not above zero. */
static char *write_decimal(Decimal decimal, char *to) {
    char room[2 * MOST_DIGITS] = {0};
    const char *digits = write_digits(decimal.digits, room + MOST_DIGITS);
    int count = (int)(room + MOST_DIGITS - digits);
    int whole = count + decimal.exponent;
    if (whole <= 0 && whole > -4) {
        memset(to, '0', 5);
        to[1] = '.';
        memcpy(to + 2 - whole, digits, MOST_DIGITS);
        return to + 2 - whole + count;
    }
    int before_point = whole > 0 ? whole : 1;
    memcpy(to, digits, MOST_DIGITS);
    if (count > before_point) {
        to[before_point] = '.';
        memcpy(to + before_point + 1, digits + before_point, (size_t)(count - before_point));
        count++;
    }
    return to + count + (whole > 0 ? 0 : sprintf(to + count, "e-%02d", 1 - whole));
}

static size_t format_by_trial(double value, char text[NUMBER_TEXT_SIZE]) {
    for (int digits = 15;; digits++) {
        int size = snprintf(text, NUMBER_TEXT_SIZE, "%.*g", digits, value);
        if (digits == 17 || strtod(text, NULL) == value) {
            return (size_t)size;
        }
    }
}

size_t number_format(double value, char text[NUMBER_TEXT_SIZE]) {
    double size = fabs(value);
    if (!(size < LARGEST_USUAL && (size >= SMALLEST_USUAL || size == 0))) {
        return format_by_trial(value, text);
    }
    int64_t whole = (int64_t)size;
    Decimal decimal =
        (double)whole == size ? (Decimal){(uint64_t)whole, 0} : shortest_decimal(size);
    *text = '-';
    char *end = write_decimal(decimal, text + (signbit(value) ? 1 : 0));
    *end = '\0';
    return (size_t)(end - text);
}
