#include "base/memory.h"

#include "base/scalar.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void)) {
    exhaustion_handler = handler;
}

void memory_exhausted(void) {
    if (exhaustion_handler) {
        exhaustion_handler();
    }
    abort();
}

static void *checked(void *memory) {
    if (!memory) {
        memory_exhausted();
    }
    return memory;
}

void *memory_new(size_t count, size_t size) {
    return checked(calloc(size_max(count, 1), size));
}

void *memory_aligned(size_t count, size_t size) {
    void *memory;
    size_t total;
    if (__builtin_mul_overflow(size_max(count, 1), size, &total) ||
        posix_memalign(&memory, CACHE_LINE, total) != 0) {
        memory_exhausted();
    }
    return memory;
}

void memory_prefer_huge_pages(void *memory, size_t size) {
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE) {
        madvise((char *)memory + skipped, size - skipped, MADV_HUGEPAGE);
    }
}

/* Faults on small pages would cost more than the zeroing does. */
void *memory_new_aligned(size_t count, size_t size) {
    char *memory = memory_aligned(count, size);
    memory_prefer_huge_pages(memory, count * size);
    return memset(memory, 0, count * size);
}

void *memory_resize(void *array, size_t count, size_t size) {
    return checked(reallocarray(array, size_max(count, 1), size));
}

void *memory_reserve(void *array, size_t *capacity, size_t count, size_t size) {
    if (array && count <= *capacity) {
        return array;
    }
    *capacity = size_max(count, 2 * *capacity);
    return memory_resize(array, *capacity, size);
}

void memory_release(const void *address_of_pointer) {
    void *memory;
    memcpy(&memory, address_of_pointer, sizeof memory);
    free(memory);
}
