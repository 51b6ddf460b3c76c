#include "base/spill.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/scalar.h"

#include <string.h>
#include <unistd.h>

enum { DEFAULT_MEGABYTES = 256, MOST_MEGABYTES = 1 << 20 };

static bool set_allowance(Spill *spill, Error *err) {
    const char *text = getenv("PECK_MEMORY_MB");
    double megabytes = DEFAULT_MEGABYTES;
    if (text && !(number_parse(text, strlen(text), &megabytes) && megabytes >= 0 &&
                  megabytes <= MOST_MEGABYTES)) {
        return FAIL_USAGE(err, "PECK_MEMORY_MB must be a number of megabytes, not '%s'", text);
    }
    spill->allowance =
        size_min((size_t)(megabytes * 1e6), spill->most_held ? spill->most_held : SIZE_MAX);
    return true;
}

/* Only the pages that are written take memory. They are huge ones where the system has them, since
 * faults on small ones cost more than the copying does. */
static void grow(Spill *spill, size_t needed) {
    spill->capacity = size_min(size_max(needed, 8 * spill->capacity), spill->allowance);
    if (spill->capacity > spill->allowance / 8) {
        spill->capacity = spill->allowance;
    }
    char *memory = memory_aligned(spill->capacity + 1, 1);
    memory_prefer_huge_pages(memory, spill->capacity);
    if (spill->memory) {
        memcpy(memory, spill->memory, spill->held);
    }
    free(spill->memory);
    spill->memory = memory;
}

bool spill_add(Spill *spill, const void *bytes, size_t size, Error *err) {
    if (!spill->memory && !set_allowance(spill, err)) {
        return false;
    }
    bool in_memory = spill->size == spill->held;
    bool fits = in_memory && size <= spill->allowance - spill->held;
    if (!spill->memory || (fits && spill->held + size > spill->capacity)) {
        grow(spill, fits ? spill->held + size : 0);
    }
    if (fits) {
        memcpy(spill->memory + spill->held, bytes, size);
        spill->held += size;
        spill->size += size;
        return true;
    }
    if (in_memory && !output_open_scratch(&spill->file, NULL, err)) {
        return false;
    }
    spill->size += size;
    return output_write(&spill->file, bytes, size, err);
}

const void *spill_read(const Spill *spill, uint64_t offset, size_t size, void *scratch,
                       Error *err) {
    if (offset + size <= spill->held) {
        return spill->memory + offset;
    }
    size_t done = offset < spill->held ? spill->held - (size_t)offset : 0;
    if (done > 0) {
        memcpy(scratch, spill->memory + offset, done);
    }
    while (done < size) {
        ssize_t got = pread(spill->file.fd, (char *)scratch + done, size - done,
                            (off_t)(offset + done - spill->held));
        if (got <= 0) {
            error_set_system(err, "cannot read back %s", spill->file.name);
            return NULL;
        }
        done += (size_t)got;
    }
    return scratch;
}

void spill_free(Spill *spill) {
    free(spill->memory);
    output_discard(&spill->file);
    *spill = (Spill){0};
}
