#include "dsp/aligned.h"

#include <string.h>

void *aligned_new(size_t count, size_t size) {
    void *memory;
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) ||
        posix_memalign(&memory, CACHE_LINE, total > 0 ? total : 1) != 0) {
        memory_exhausted();
    }
    return memset(memory, 0, total);
}
