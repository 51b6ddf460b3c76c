/* Writes to a pipe by way of huge pages. An ordinary write makes the kernel allocate, and the
 * reader free, a page for every 4 kB, which is most of the cost of a bulky stream. Here the bytes
 * are copied to a fresh huge page, to which the pipe then refers (vmsplice). No byte of such a page
 * is written twice, so it is safe however long a reader, or a reader's reader, keeps it. */
#pragma once

#include "base/output.h"

/* Starts as {0}. */
typedef struct {
    size_t written; /* in all; a short stream is not worth a huge page */
    bool refused;   /* the system has no huge pages to give, or cannot splice */
    char *mapping;
    char *next; /* the unused part of the page */
    size_t room;
} HugeSplice;

/* As output_write_parts, which it falls back on. */
CHECKED bool huge_splice_write(HugeSplice *splice, Output *pipe, struct iovec *parts, size_t count,
                               Error *err);
void huge_splice_free(HugeSplice *splice);
