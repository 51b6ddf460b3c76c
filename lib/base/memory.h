/* Allocation that never returns NULL. Sizes read from input are checked against base/limits.h
 * before they come here. Everything is released with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `count` zeroed elements. */
#define NEW(type, count) ((type *)memory_new(count, sizeof(type)))
/* The same at the start of a cache line, since a vector that straddles two is slow to store. */
#define NEW_ALIGNED(type, count) ((type *)memory_new_aligned(count, sizeof(type)))
enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };
/* Resizes an array, keeping its contents. New elements are not zeroed. */
#define RESIZE(array, count) ((array) = memory_resize(array, count, sizeof *(array)))
/* Makes room for `count` elements, growing the size_t `capacity` geometrically. */
#define RESERVE(array, capacity, count)                                                            \
    ((array) = memory_reserve(array, &(capacity), count, sizeof *(array)))

/* A local pointer that is freed, or a local value that is released, when it leaves scope. */
#define OWNED __attribute__((cleanup(memory_release)))
#define OWNED_BY(release) __attribute__((cleanup(release)))

void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_new_aligned(size_t count, size_t size) __attribute__((returns_nonnull));
/* The same, not zeroed. */
void *memory_aligned(size_t count, size_t size) __attribute__((returns_nonnull));
/* For memory that is about to be filled. It does nothing where the system has none. */
void memory_prefer_huge_pages(void *memory, size_t size);
void *memory_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_reserve(void *array, size_t *capacity, size_t count, size_t size)
    __attribute__((returns_nonnull));
void memory_release(const void *address_of_pointer);

/* Calls the handler, which must not return, and otherwise aborts. */
_Noreturn void memory_exhausted(void);
void memory_on_exhaustion(void (*handler)(void));
