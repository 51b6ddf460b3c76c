/* The guard that keeps an input from being overwritten. */
#include "unit.h"

#include "base/output.h"
#include "base/text.h"

#include <malloc.h>
#include <stdio.h>

static size_t bytes_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void an_input_is_remembered_once(void **state) {
    (void)state;
    FILE *input = tmpfile();
    assert_non_null(input);
    output_protect(fileno(input));
    const size_t before = bytes_in_use();
    for (int i = 0; i < 1000; i++) {
        output_protect(fileno(input));
    }
    assert_int_equal(bytes_in_use(), before);
    Output output;
    Error err = {0};
    assert_false(output_open(&output, intern_format("/dev/fd/%d", fileno(input)), &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    assert_int_equal(fclose(input), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_input_is_remembered_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
