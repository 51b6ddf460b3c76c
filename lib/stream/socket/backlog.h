/* What a sender has written and its readers may still ask for. One thread adds to a backlog while
 * another fetches from it. */
#pragma once

#include "base/error.h"
#include "stream/socket/message.h"

typedef struct Backlog Backlog;
struct Backlog {
    MessageKind offer;
    const char *description;
    _Atomic uint64_t end; /* the bytes added so far */
    /* The first DATA that it has at or after `position`, which is before the end. */
    Packet *(*fetch)(Backlog *backlog, uint64_t position, Error *err);
    /* Optional: every reader has everything before `position`. */
    void (*release)(Backlog *backlog, uint64_t position);
};
