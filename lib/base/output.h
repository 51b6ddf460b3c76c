/* An output file that is whole or absent. A regular file is written under a temporary name and
 * renamed when committed; standard output, devices and FIFOs are written in place. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <sys/uio.h>

typedef struct {
    const char *name; /* for messages */
    int fd;
    char *temporary; /* the path being written, for libraries that need one; NULL when in place */
    char *target;
} Output;

/* Records that the process reads this open file, so that output_open refuses to replace it. */
void output_protect(int input_fd);
/* The protected files as bytes that name no path, which one stage hands on to the next. */
const void *output_list_protected(size_t *size);
void output_protect_listed(const void *identities, size_t size);

/* A NULL or "-" path is standard output. An opened Output is ended by commit or discard. */
CHECKED bool output_open(Output *output, const char *path, Error *err);
/* For live captures, which must survive a crash. Refuses a regular file that holds anything. */
CHECKED bool output_open_in_place(Output *output, const char *path, Error *err);

/* A file without a name, which can be read back and goes with the process. It lies beside another
 * output's file, or else in TMPDIR or /var/tmp, since /tmp is often memory. `beside` may be NULL.
 */
CHECKED bool output_open_scratch(Output *output, const Output *beside, Error *err);

/* An iovec has no const form, although writing leaves the bytes alone. */
static inline struct iovec output_part(const void *bytes, size_t size) {
    union {
        const void *given;
        void *base;
    } pointer = {bytes};
    return (struct iovec){pointer.base, size};
}

/* Both write everything or fail; a pipe without a reader is ERROR_HANGUP. `parts` is used up. */
CHECKED bool output_write(Output *output, const void *bytes, size_t size, Error *err);
CHECKED bool output_write_parts(Output *output, struct iovec *parts, size_t count, Error *err);
/* After a failed write, by errno. It waits for room in a pipe that was made non-blocking. */
bool output_can_retry(const Output *output);
/* Sets the error for a write that has just failed with errno, and is false. */
bool output_failed(const Output *output, Error *err);

/* Syncs, closes and renames. On failure the output is discarded. */
CHECKED bool output_commit(Output *output, Error *err);
/* Leaves any earlier file as it was. Does nothing to a zeroed or committed Output. */
void output_discard(Output *output);
