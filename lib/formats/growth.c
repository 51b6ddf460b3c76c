#include "formats/growth.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/scalar.h"
#include "formats/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    LOOK_MS = 20,        /* a network share tells of no changes, so the file is looked at as well */
    REWRITE_SECONDS = 2, /* how long a file that is being saved anew may be shorter than it was */
    TAIL_BYTES = 256,
};

typedef struct {
    Growth steps;
    int changes;  /* from inotify; -1 where that is refused */
    off_t offset; /* of the next byte to read */
    size_t tail_size;
    unsigned char tail[TAIL_BYTES]; /* the last bytes read, which must still be there */

    uint32_t sum;        /* the CRC-32 of all the bytes read */
    struct stat checked; /* the file, when that was last found to hold */
    double next_check;   /* by clock_seconds */
} FollowedFile;

static FollowedFile *follower_of(const Input *input) {
    return (FollowedFile *)input->growth;
}

static void watch(const Input *input) {
    inotify_add_watch(follower_of(input)->changes, input_path(input), IN_MODIFY | IN_ATTRIB);
}

bool growth_wait(const Input *input, Error *err) {
    char notices[4096];
    bool ready;
    if (!live_wait(input->outlet, follower_of(input)->changes, LOOK_MS, &ready, err)) {
        return false;
    }
    return !ready || read(follower_of(input)->changes, notices, sizeof notices) > 0 ||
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
        watch(input);
    }
}

/* Reads the tail and what follows it in one call, so that both are of the same file. `intact` is
 * false if the tail is not there. */
static bool read_after_tail(const Input *input, void *bytes, size_t capacity, size_t *size,
                            bool *intact, Error *err) {
    const FollowedFile *follower = follower_of(input);
    unsigned char tail[TAIL_BYTES];
    const size_t known =
        input->size > follower->offset ? (size_t)(input->size - follower->offset) : 0;
    const struct iovec parts[] = {{tail, follower->tail_size}, {bytes, size_min(capacity, known)}};
    const ssize_t got = TEMP_FAILURE_RETRY(
        preadv(input->fd, parts, COUNT_OF(parts), follower->offset - (off_t)follower->tail_size));
    if (got < 0) {
        return FAIL_SYSTEM(err, "cannot read %s", input->name);
    }
    *intact =
        (size_t)got >= follower->tail_size && memcmp(tail, follower->tail, parts[0].iov_len) == 0;
    *size = *intact ? (size_t)got - follower->tail_size : 0;
    return true;
}

static void note_read(FollowedFile *follower, const unsigned char *bytes, size_t size) {
    const size_t added = size_min(size, TAIL_BYTES);
    const size_t kept = size_min(follower->tail_size, TAIL_BYTES - added);
    memmove(follower->tail, follower->tail + follower->tail_size - kept, kept);
    memcpy(follower->tail + kept, bytes + size - added, added);
    follower->tail_size = kept + added;
    follower->sum = libdeflate_crc32(follower->sum, bytes, size);
    follower->offset += (off_t)size;
}

static bool sum_again(const Input *input, bool *intact, Error *err) {
    enum { STEP_BYTES = 64 << 10 };
    const FollowedFile *follower = follower_of(input);
    OWNED unsigned char *bytes = NEW(unsigned char, STEP_BYTES);
    uint32_t sum = 0;
    off_t offset = 0;
    for (ssize_t got = 1; offset < follower->offset && got > 0; offset += got) {
        const size_t size = size_min(STEP_BYTES, (size_t)(follower->offset - offset));
        got = TEMP_FAILURE_RETRY(pread(input->fd, bytes, size, offset));
        if (got < 0) {
            return FAIL_SYSTEM(err, "cannot read %s", input->name);
        }
        sum = libdeflate_crc32(sum, bytes, (size_t)got);
    }
    *intact = offset == follower->offset && sum == follower->sum;
    return true;
}

/* Reads a log again from its start when it has changed, and once more at the end. A long one is
 * read only as often as takes a hundredth of the time. */
static bool check_log(const Input *input, bool *intact, Error *err) {
    enum { SHORT_BYTES = 256 << 10, RESTS = 100 };
    FollowedFile *follower = follower_of(input);
    const struct stat *checked = &follower->checked;
    struct stat now;
    if (fstat(input->fd, &now) != 0) {
        return FAIL_SYSTEM(err, "cannot read %s", input->name);
    }
    const double start = clock_seconds();
    const bool changed = !same_file(&now, checked) || now.st_size != checked->st_size ||
                         memcmp(&now.st_ctim, &checked->st_ctim, sizeof now.st_ctim) != 0;
    const bool due = follower->offset <= SHORT_BYTES || start >= follower->next_check;
    *intact = true;
    if (!(changed && due) && !(input->stopped && input->size <= follower->offset)) {
        return true;
    }
    if (!sum_again(input, intact, err)) {
        return false;
    }
    follower->checked = *intact ? now : (struct stat){0};
    follower->next_check = *intact ? start + RESTS * (clock_seconds() - start) : 0;
    return true;
}

/* There are no more bytes only once the input has stopped. */
static bool read_growing(Input *input, void *bytes, size_t capacity, size_t *size, Error *err) {
    for (double last_intact = clock_seconds();;) {
        bool intact;
        if (!input->stopped && input->size <= follower_of(input)->offset) {
            follow_name(input);
        }
        if ((!input->stopped && !measure(input, err)) ||
            !read_after_tail(input, bytes, capacity, size, &intact, err)) {
            return false;
        }
        if (intact && input->is_log && !check_log(input, &intact, err)) {
            return false;
        }
        if (intact && (*size > 0 || input->stopped || input->patient)) {
            note_read(follower_of(input), bytes, *size);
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

static bool await_growth(const Input *input, bool *ready, Error *err) {
    struct stat status;
    *ready =
        fstat(input->fd, &status) == 0 && status.st_size > input->position + (off_t)input->count;
    return *ready || growth_wait(input, err);
}

static void release(Input *input) {
    if (follower_of(input)->changes >= 0) {
        close(follower_of(input)->changes);
    }
    free(input->growth);
}

static bool await_file(const char *path, Outlet *const *outlet, Error *err) {
    const double since = clock_seconds();
    bool hinted = false;
    for (bool ready; access(path, F_OK) != 0 && errno == ENOENT && !interrupt_requested();) {
        live_hint(path, since, &hinted);
        if (!live_wait(outlet, -1, LOOK_MS, &ready, err)) {
            return false;
        }
    }
    return true;
}

Input *input_follow(const char *path, Outlet *const *outlet, Error *err) {
    const bool standard = strcmp(path, "-") == 0;
    /* Without O_NONBLOCK, opening a FIFO would hold up every source until it had a writer. */
    Input *input = standard || await_file(path, outlet, err)
                       ? input_open_with(path, O_NONBLOCK, outlet, err)
                       : NULL;
    if (input == NULL) {
        return NULL;
    }
    struct stat status;
    input->live = true;
    input->regular = false;
    if (fstat(input->fd, &status) == 0 && S_ISREG(status.st_mode)) {
        input->reopens = !standard;
        FollowedFile *follower = NEW(FollowedFile, 1);
        follower->steps = (Growth){read_growing, await_growth, release};
        follower->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        input->growth = &follower->steps;
        watch(input);
    }
    return input;
}
