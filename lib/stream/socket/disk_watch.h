/* Watches the free space under a spool, and warns well before it runs out. */
#pragma once

#include "stream/frame.h"

#include <stdatomic.h>

/* Starts with its path and the rest zero. One thread looks, and any may ask. */
typedef struct {
    const char *path;
    double began;     /* clock_seconds at the first look */
    double warned_at; /* the free bytes at the latest warning */
    _Atomic double free;
    _Atomic double seconds_left;
} DiskWatch;

/* `fd` is the spool's open file, and `written` the bytes so far in all its files. */
void disk_watch_look(DiskWatch *watch, int fd, uint64_t written);
DiskSpace disk_watch_space(const DiskWatch *watch);

/* Whether someone should make room now. */
bool disk_is_low(DiskSpace disk);
