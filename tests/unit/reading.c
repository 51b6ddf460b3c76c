/* The pure parts of the readers, against strtod and plain loops. */
#include "unit.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "formats/planar.h"

#include <stdio.h>
#include <string.h>

static uint64_t scramble(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return *state ^ *state >> 29;
}

static void decimals_equal_strtod(void **state) {
    (void)state;
    enum { CASES = 500000 };
    uint64_t seed = 1;
    size_t quick = 0;
    for (size_t i = 0; i < CASES; i++) {
        char digits[24];
        char text[32];
        snprintf(digits, sizeof digits, "%020ju", (uintmax_t)scramble(&seed));
        const int count = 2 + (int)(scramble(&seed) % 18);
        const int whole = 1 + (int)(scramble(&seed) % (uint64_t)(count - 1));
        const int size = snprintf(text, sizeof text, "%s%.*s.%.*s", i % 2 == 0 ? "" : "-", whole,
                                  digits + 1, count - whole, digits + 1 + whole);
        double value;
        if (decimal_read(text, (size_t)size, '.', &value)) {
            assert_near(value, strtod(text, NULL), 0);
            quick++;
        }
    }
    assert_true(quick > CASES / 2);
}

static void other_texts_are_declined(void **state) {
    (void)state;
    const char *const texts[] = {"", "-", ".", "1.2.3", "1e5", "1,5", "12a", "1234567890123456"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        double value;
        assert_false(decimal_read(texts[i], strlen(texts[i]), '.', &value));
    }
}

static void check_transposition(size_t channels, size_t count, size_t bytes) {
    const size_t size = bytes == 3 ? 4 : bytes;
    OWNED unsigned char *stored = NEW(unsigned char, channels *count *bytes);
    OWNED unsigned char *rows = NEW(unsigned char, channels *count *size);
    OWNED const unsigned char **planes = NEW(const unsigned char *, channels);
    uint64_t seed = count;
    for (size_t i = 0; i < channels * count * bytes; i++) {
        stored[i] = (unsigned char)(scramble(&seed) >> 32);
    }
    for (size_t c = 0; c < channels; c++) {
        planes[c] = stored + c * count * bytes;
    }
    planar_to_rows(planes, channels, count, bytes, rows);
    for (size_t i = 0; i < channels * count; i++) {
        const unsigned char *sample = stored + (i % channels * count + i / channels) * bytes;
        assert_memory_equal(rows + i * size, sample, bytes);
        assert_int_equal(rows[i * size + size - 1] >> 7, sample[bytes - 1] >> 7);
    }
}

static void planes_of_any_shape_become_rows(void **state) {
    (void)state;
    const size_t sizes[] = {2, 3, 4, 8};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        for (size_t channels = 1; channels <= 18; channels++) {
            for (size_t count = 1; count <= 70; count++) {
                check_transposition(channels, count, sizes[s]);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_equal_strtod),
        cmocka_unit_test(other_texts_are_declined),
        cmocka_unit_test(planes_of_any_shape_become_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
