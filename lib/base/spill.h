/* Bytes that must be held to the end of the input. The first 256 MB, or PECK_MEMORY_MB, stay in
 * memory, and the rest go to a temporary file that has no name. A Spill starts as {0}. */
#pragma once

#include "base/output.h"

#include <stdint.h>

typedef struct {
    size_t most_held; /* optional: a lesser allowance, in bytes */
    uint64_t size;    /* all that has been added, and so the offset of what is added next */
    char *memory;
    size_t held; /* in memory */
    size_t capacity;
    size_t allowance;
    Output file; /* the rest; open once `size` is past `held` */
} Spill;

CHECKED bool spill_add(Spill *spill, const void *bytes, size_t size, Error *err);
/* Some of the bytes that were added: where they lie in memory, or else read into `scratch`. They
 * are valid until the next spill_add. NULL on failure. Threads may read at the same time. */
CHECKED const void *spill_read(const Spill *spill, uint64_t offset, size_t size, void *scratch,
                               Error *err);
void spill_free(Spill *spill);
