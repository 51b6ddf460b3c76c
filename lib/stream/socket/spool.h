/* A backlog on disk: an ordinary stream file, which a thread syncs at a fixed interval. */
#pragma once

#include "stream/socket/backlog.h"

#include <sys/uio.h>

typedef struct Spool Spool;

/* `place` is a new file, or a folder in which to name one. A fetch gives at most `chunk` bytes. */
CHECKED Spool *spool_open(const char *place, double sync_seconds, size_t chunk, Error *err);
/* The file stays, unless it is empty. */
void spool_free(Spool *spool);
Backlog *spool_backlog(Spool *spool);
const char *spool_path(const Spool *spool);

/* `parts` is used up. */
CHECKED bool spool_add(Spool *spool, struct iovec *parts, size_t count, Error *err);
/* Returns once everything added is on disk. */
CHECKED bool spool_sync(Spool *spool, Error *err);
