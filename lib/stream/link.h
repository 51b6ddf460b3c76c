/* What every transport offers: a reliable stream of bytes over a pipe, a file or a socket. */
#pragma once

#include "stream/frame.h"

#include <poll.h>
#include <sys/uio.h>

typedef struct Sender Sender;
typedef struct Spool Spool;

struct Sender {
    /* Sends all the parts, and may alter the array. A reader that has left is ERROR_HANGUP. */
    bool (*write)(Sender *sender, struct iovec *parts, size_t count, Error *err);
    /* Optional: sends part of a file without copying it. */
    bool (*splice)(Sender *sender, Extent extent, size_t size, Error *err);
    /* Optional: sends what `write` and `splice` have held back. So does `close`. */
    void (*flush)(Sender *sender);
    /* While the stage waits for input, `watch` is polled as well, and `tend` runs if it fires. */
    struct pollfd watch;
    bool (*tend)(Sender *sender, Error *err);
    /* Frees the sender. `complete` is false when the stream has failed, and `err` then says why. */
    bool (*close)(Sender *sender, bool complete, Error *err);

    bool to_file; /* the bytes go to a plain file, and nowhere else */
    Spool *spool; /* where the bytes are saved on their way, or NULL */
};

typedef struct Receiver Receiver;
struct Receiver {
    const char *name; /* for messages */
    bool piped;       /* the stage before shares our stderr and our Ctrl-C */
    bool finite;      /* reading on after the closing frame comes to an end */
    /* What to add to a time on the sender's calendar clock, to put it on this machine's. */
    double clock_offset;
    uint64_t stream_id; /* of what a socket's sender has offered; zero until it has */
    bool expects_data;  /* a live signal is under way; the inlet sets this */
    /* Waits for at least one byte, tending `output` (which may be NULL). Zero bytes is the end. */
    bool (*read)(Receiver *receiver, void *bytes, size_t capacity, size_t *size, Sender *output,
                 Error *err);
    /* Optional: whether `read` would return at once. */
    bool (*ready)(Receiver *receiver);
    /* Optional: `read` without a copy. The bytes are valid until the next call. */
    bool (*lend)(Receiver *receiver, const char **bytes, size_t *size, Sender *output, Error *err);
    /* Frees the receiver. `failure` is NULL when the whole stream has been read and dealt with. */
    void (*close)(Receiver *receiver, const Error *failure);
};

static inline size_t link_parts_size(const struct iovec *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += parts[i].iov_len;
    }
    return size;
}
