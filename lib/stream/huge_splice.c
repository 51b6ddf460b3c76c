#include "stream/huge_splice.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "stream/link.h"

#include <fcntl.h>
#include <sys/mman.h>

enum {
    MAPPING_SIZE = 2 * HUGE_PAGE, /* so that it holds an aligned one */
    SMALLEST_WRITE = 48 << 10,
    SHORT_STREAM = 4 << 20,
};

/* The page is huge if touching its start has brought in its middle. Small ones would be slower than
 * an ordinary write. */
static bool take_page(HugeSplice *splice) {
    huge_splice_free(splice);
    char *mapping =
        mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        return false;
    }
    splice->mapping = mapping;
    splice->next = mapping + -(uintptr_t)mapping % HUGE_PAGE;
    splice->room = HUGE_PAGE;
    madvise(splice->next, HUGE_PAGE, MADV_HUGEPAGE);
    *splice->next = 0;
    unsigned char resident = 0;
    return mincore(splice->next + HUGE_PAGE / 2, 1, &resident) == 0 && resident & 1;
}

/* Moves `part` past what has been sent. A true fault shows again when the rest is written. */
static bool splice_some(HugeSplice *splice, const Output *pipe, struct iovec *part) {
    if (splice->room == 0 && !take_page(splice)) {
        return false;
    }
    size_t size = size_min(part->iov_len, splice->room);
    struct iovec copy = {memcpy(splice->next, part->iov_base, size), size};
    splice->next += size;
    splice->room -= size;
    while (copy.iov_len > 0) {
        ssize_t sent = vmsplice(pipe->fd, &copy, 1, 0);
        if (sent < 0 && !output_can_retry(pipe)) {
            return false;
        }
        size = sent > 0 ? (size_t)sent : 0;
        copy = (struct iovec){(char *)copy.iov_base + size, copy.iov_len - size};
        *part = (struct iovec){(char *)part->iov_base + size, part->iov_len - size};
    }
    return true;
}

bool huge_splice_write(HugeSplice *splice, Output *pipe, struct iovec *parts, size_t count,
                       Error *err) {
    size_t size = link_parts_size(parts, count);
    splice->written += size;
    while (count > 0 && size >= SMALLEST_WRITE && splice->written > SHORT_STREAM &&
           !splice->refused) {
        splice->refused = parts->iov_len > 0 && !splice_some(splice, pipe, parts);
        if (parts->iov_len == 0) {
            parts++;
            count--;
        }
    }
    return count == 0 || output_write_parts(pipe, parts, count, err);
}

void huge_splice_free(HugeSplice *splice) {
    if (splice->mapping) {
        munmap(splice->mapping, MAPPING_SIZE);
    }
    splice->mapping = NULL;
    splice->room = 0;
}
