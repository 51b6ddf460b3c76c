/* Memory for vectors. A vector that straddles two cache lines is much slower to store. */
#pragma once

#include "base/memory.h"

enum { CACHE_LINE = 64 };

/* `count` zeroed elements that start a cache line, released with free(). */
#define NEW_ALIGNED(type, count) ((type *)aligned_new(count, sizeof(type)))

void *aligned_new(size_t count, size_t size) __attribute__((returns_nonnull));
