/* Where a socket is, and who may be at its other end: tcp://HOST:PORT or ipc://PATH, followed by
 * any of ",listen", ",connect" and ",allow=FILE". */
#pragma once

#include "stream/socket/keys.h"

#include <sys/socket.h>

typedef struct {
    const char *name; /* interned, without the suffixes: for messages */
    const char *url;  /* interned: for libzmq */
    const char *path; /* of an ipc socket; NULL for tcp */
    bool listens;
    bool local;   /* no network lies between the ends, so a lost peer is a dead one */
    size_t chunk; /* the most bytes of a lossless stream in one message */
    bool secure;
    Keyring keyring;
    double timeout;       /* seconds to wait for a lost peer */
    double first_timeout; /* seconds to wait for the first one; may be infinite */
} Endpoint;

/* `listens` holds unless the address says otherwise. Refuses to leave this machine without keys. */
CHECKED bool endpoint_parse(Endpoint *endpoint, const char *address, bool listens, Error *err);
void endpoint_free(Endpoint *endpoint);

/* From its `name`, fills in only `url`, `path` and `local`. */
CHECKED bool endpoint_parse_place(Endpoint *endpoint, Error *err);
/* The address of that place, for a plain socket of this type. A host's name is looked up. */
CHECKED bool endpoint_resolve(const Endpoint *endpoint, int type, struct sockaddr_storage *address,
                              socklen_t *size, Error *err);
/* Listening unlinks whatever is at an ipc path, so that must be nothing or a dead socket. */
CHECKED bool endpoint_check_path_free(const char *path, Error *err);
