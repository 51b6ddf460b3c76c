/* Transports: reliable byte streams over a pipe, a file or a socket. */
#pragma once

#include "cli/options.h"
#include "stream/frame.h"

#include <poll.h>
#include <sys/uio.h>

typedef struct Sender Sender;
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
    /* Frees the sender. `complete` is false when the stream ended with an error frame. */
    bool (*close)(Sender *sender, bool complete, Error *err);
};

typedef struct Receiver Receiver;
struct Receiver {
    const char *name; /* for messages */
    bool piped;       /* the stage before shares our stderr and our Ctrl-C */
    bool finite;      /* reading on after the closing frame comes to an end */
    /* Waits for at least one byte, tending `output` (which may be NULL). Zero bytes is the end. */
    bool (*read)(Receiver *receiver, void *bytes, size_t capacity, size_t *size, Sender *output,
                 Error *err);
    /* Optional: the same without a copy. The bytes are valid until the next call. */
    bool (*lend)(Receiver *receiver, const char **bytes, size_t *size, Sender *output, Error *err);
    /* Frees the receiver. `failure` is NULL when the whole stream has been read and dealt with. */
    void (*close)(Receiver *receiver, const Error *failure);
};

/* What every program offers, and what one that writes a stream offers besides -o. */
extern const Option link_options[];
extern const Option sender_options[];

/* Whether `address`, which may be NULL, names a socket. */
bool link_is_endpoint(const char *address);
size_t link_parts_size(const struct iovec *parts, size_t count);

/* `address` is a path, a ZeroMQ endpoint, or NULL or "-" for the standard stream. A live stream
 * goes to a file in place, so that it survives a crash, and to a socket through a spool. */
CHECKED Sender *sender_open(const char *address, bool live, Error *err);
/* For a stream that will hold only an error: with no spool or tap, it leaves no file behind. */
CHECKED Sender *sender_open_for_error(const char *address, Error *err);
CHECKED Receiver *receiver_open(const char *address, Error *err);

/* Waits until `fd` can be read, tending `output` (which may be NULL). `ready` is false after a
 * signal, after tending, or when `timeout_ms` has passed; a negative timeout never does. A
 * receiver waits nowhere else, so that on a strand it can give way to others. */
CHECKED bool link_wait(int fd, int timeout_ms, Sender *output, bool *ready, Error *err);
