/* Parsers fail mostly on sizes, rates and times at the edge of their types, which random bytes
 * seldom spell. So a share of the mutations puts such a number in place of one that was there. */
#include "base/memory.h"
#include "base/scalar.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

static size_t draw(unsigned *seed, size_t count) {
    return (size_t)rand_r(seed) % count;
}

static bool in_number(uint8_t byte) {
    return isdigit(byte) || byte == '.';
}

/* Spaces after the old number make room for the new, so that fixed fields keep their places. */
static size_t respell(uint8_t *bytes, size_t size, size_t capacity, unsigned *seed) {
    static const char *const numbers[] = {
        "0",     "-1",    "0.5",    "16384", "99999999", "4294967296", "9223372036854775807",
        "1e-10", "1e19",  "1e-320", "1e308", "-1e308",   "1e999",      "nan",
        "inf",   "1e300", "1e-300", "1e15",  ""};
    const char *number = numbers[draw(seed, COUNT_OF(numbers))];
    const size_t length = strlen(number);
    size_t start = draw(seed, size);
    while (start < size && !isdigit(bytes[start])) {
        start++;
    }
    size_t end = start;
    while (end < size && (in_number(bytes[end]) || (bytes[end] == ' ' && end < start + length))) {
        end++;
    }
    if (size - (end - start) + length > capacity) {
        return size;
    }
    memmove(bytes + start + length, bytes + end, size - end);
    for (size_t i = 0; i < length; i++) {
        bytes[start + i] = (uint8_t)number[i];
    }
    return size - (end - start) + length;
}

static void overwrite(uint8_t *bytes, size_t size, unsigned *seed) {
    static const double doubles[] = {NAN, INFINITY, -INFINITY, 1e308, -1e308, 1e19, 1e-320};
    static const int64_t integers[] = {0, -1, 1, INT64_MAX, INT64_MIN, INT32_MAX, INT32_MIN};
    const size_t at = draw(seed, size);
    if (draw(seed, 3) == 0) {
        memcpy(bytes + at, &doubles[draw(seed, COUNT_OF(doubles))],
               size_min(sizeof *doubles, size - at));
    } else {
        memcpy(bytes + at, &integers[draw(seed, COUNT_OF(integers))],
               size_min((size_t)2 << draw(seed, 3), size - at));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    switch (size > 0 ? draw(&seed, 4) : SIZE_MAX) {
    case 0:
        return respell(bytes, size, capacity, &seed);
    case 1:
        overwrite(bytes, size, &seed);
        return size;
    default:
        return LLVMFuzzerMutate(bytes, size, capacity);
    }
}
