/* The files of a spool, which hold its stream one after another. One thread may add files while
 * another reads and deletes them. */
#pragma once

#include "stream/socket/message.h"

#include "base/error.h"

#include <pthread.h>

typedef struct {
    const char *path; /* interned */
    uint64_t start;   /* the position of its first byte in the stream */
} SpoolFile;

/* Starts as SPOOL_FILES_EMPTY. */
typedef struct {
    pthread_mutex_t lock;
    size_t first; /* those before it have been deleted */
    size_t count;
    size_t capacity;
    SpoolFile *items;
    int fd;        /* for reading; -1 for none */
    size_t opened; /* the file that it reads */
} SpoolFiles;

#define SPOOL_FILES_EMPTY ((SpoolFiles){.lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1})

/* Adds a file that exists, and opens it if it is the first. */
CHECKED bool spool_files_add(SpoolFiles *files, SpoolFile file, Error *err);
/* At most `most` bytes that lie before `end`, from `position` or, if that has been deleted, from
 * the start of the oldest file. */
CHECKED Packet *spool_files_fetch(SpoolFiles *files, uint64_t position, uint64_t end, size_t most,
                                  Error *err);
/* Deletes the files that lie wholly before `position`, but never the last. */
void spool_files_prune(SpoolFiles *files, uint64_t position);
void spool_files_free(SpoolFiles *files);
