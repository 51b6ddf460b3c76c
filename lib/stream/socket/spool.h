/* A backlog on disk: an ordinary stream, which a thread syncs at a fixed interval. The socket
 * options say when it goes on in a new file, and when old files are deleted. */
#pragma once

#include "stream/link.h"
#include "stream/socket/backlog.h"

/* `place` is a new file, or a folder in which to name one. `sender` is the one that writes to it.
 * A fetch gives at most `chunk` bytes. */
CHECKED Spool *spool_open(const char *place, Sender *sender, size_t chunk, Error *err);
/* The file stays, unless it is empty. */
void spool_free(Spool *spool);
Backlog *spool_backlog(Spool *spool);
Sender *spool_sender(const Spool *spool);
DiskSpace spool_disk(const Spool *spool);
/* Its file, or a shell pattern for all of them. */
const char *spool_path(const Spool *spool);

/* `parts` is used up. */
CHECKED bool spool_add(Spool *spool, struct iovec *parts, size_t count, Error *err);
/* Whether it is time for a new file, which the writer then starts at the end of a frame. */
bool spool_is_full(const Spool *spool);
CHECKED bool spool_next_file(Spool *spool, Error *err);
/* Returns once everything added is on disk. */
CHECKED bool spool_sync(Spool *spool, Error *err);
