/* A plain stream socket that listens for programs on this machine. It has no keys, so an address
 * that another machine could reach is refused. */
#pragma once

#include "base/error.h"

typedef struct {
    int fd;           /* does not block; -1 when closed */
    const char *path; /* of an ipc socket */
} Listener;

/* `address` is tcp://HOST:PORT or ipc://PATH. */
CHECKED bool listener_open(Listener *listener, const char *address, Error *err);
/* Also after an open that failed. */
void listener_close(Listener *listener);
