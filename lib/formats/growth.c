#include "formats/growth.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/scalar.h"
#include "formats/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOOK_MS = 20,        /* a network share tells of no changes, so the file is looked at as well */
    REWRITE_SECONDS = 2, /* how long a file that is being saved anew may be shorter than it was */
    TAIL_BYTES = 256,
};

struct Growth {
    int changes;  /* from inotify; -1 where that is refused */
    off_t offset; /* of the next byte to read */
    size_t tail_size;
    unsigned char tail[TAIL_BYTES]; /* the last bytes read, which must still be there */
};

static void watch(const Growth *growth, const Input *input) {
    inotify_add_watch(growth->changes, input_path(input), IN_MODIFY | IN_ATTRIB);
}

Growth *growth_new(const Input *input) {
    Growth *growth = NEW(Growth, 1);
    growth->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    watch(growth, input);
    return growth;
}

void growth_free(Growth *growth) {
    if (growth != NULL && growth->changes >= 0) {
        close(growth->changes);
    }
    free(growth);
}

bool growth_wait(const Input *input, Error *err) {
    char notices[4096];
    bool ready;
    if (!live_wait(input->outlet, input->growth->changes, LOOK_MS, &ready, err)) {
        return false;
    }
    return !ready || read(input->growth->changes, notices, sizeof notices) > 0 ||
           FAIL_SYSTEM(err, "cannot watch %s", input->name);
}

static bool measure(Input *input, Error *err) {
    const bool stopping = interrupt_requested();
    struct stat status;
    if (fstat(input->fd, &status) != 0) {
        return FAIL_SYSTEM(err, "cannot read %s", input->name);
    }
    input->size = status.st_size;
    input->stopped = stopping;
    return true;
}

bool growth_measure(Input *input, Error *err) {
    const off_t former = input->size;
    return (input->stopped || measure(input, err)) &&
           (input->size >= former || extent_shrank(input_extent(input, 0), err));
}

/* A program that saves safely writes another file, and gives it this one's name. */
static void follow_name(Input *input) {
    struct stat held;
    struct stat named;
    if (!input->reopens || fstat(input->fd, &held) != 0 || stat(input->name, &named) != 0 ||
        same_file(&named, &held)) {
        return;
    }
    const int fd = open(input->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0) {
        close(input->fd);
        input->fd = fd;
        watch(input->growth, input);
    }
}

/* Reads the tail and what follows it in one call, so that both are of the same file. `intact` is
 * false if the tail is not there. */
static bool read_after_tail(const Input *input, void *bytes, size_t capacity, size_t *size,
                            bool *intact, Error *err) {
    const Growth *growth = input->growth;
    unsigned char tail[TAIL_BYTES];
    const size_t known = input->size > growth->offset ? (size_t)(input->size - growth->offset) : 0;
    const struct iovec parts[] = {{tail, growth->tail_size}, {bytes, size_min(capacity, known)}};
    const ssize_t got = TEMP_FAILURE_RETRY(
        preadv(input->fd, parts, COUNT_OF(parts), growth->offset - (off_t)growth->tail_size));
    if (got < 0) {
        return FAIL_SYSTEM(err, "cannot read %s", input->name);
    }
    *intact = (size_t)got >= growth->tail_size && memcmp(tail, growth->tail, parts[0].iov_len) == 0;
    *size = *intact ? (size_t)got - growth->tail_size : 0;
    return true;
}

static void note_read(Growth *growth, const unsigned char *bytes, size_t size) {
    const size_t added = size_min(size, TAIL_BYTES);
    const size_t kept = size_min(growth->tail_size, TAIL_BYTES - added);
    memmove(growth->tail, growth->tail + growth->tail_size - kept, kept);
    memcpy(growth->tail + kept, bytes + size - added, added);
    growth->tail_size = kept + added;
    growth->offset += (off_t)size;
}

bool growth_read(Input *input, void *bytes, size_t capacity, size_t *size, Error *err) {
    for (double last_intact = clock_seconds();;) {
        bool intact;
        if (!input->stopped && input->size <= input->growth->offset) {
            follow_name(input);
        }
        if ((!input->stopped && !measure(input, err)) ||
            !read_after_tail(input, bytes, capacity, size, &intact, err)) {
            return false;
        }
        if (*size > 0 || (intact && (input->stopped || input->patient))) {
            note_read(input->growth, bytes, *size);
            return true;
        }
        last_intact = intact ? clock_seconds() : last_intact;
        if (clock_seconds() - last_intact > REWRITE_SECONDS) {
            return FAIL_IN(input, err, "what was read of it has since been changed or removed");
        }
        input->stopped = false;
        if (!growth_wait(input, err)) {
            return false;
        }
    }
}
