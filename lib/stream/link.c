#include "stream/link.h"

#include "base/memory.h"
#include "stream/pipe.h"
#include "stream/socket/receiver.h"
#include "stream/socket/sender.h"
#include "stream/socket/settings.h"
#include "stream/socket/tap.h"
#include "stream/strand.h"

#include <errno.h>

bool link_is_endpoint(const char *address) {
    return address && (strncmp(address, "tcp://", strlen("tcp://")) == 0 ||
                       strncmp(address, "ipc://", strlen("ipc://")) == 0);
}

size_t link_parts_size(const struct iovec *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += parts[i].iov_len;
    }
    return size;
}

static Sender *open_main(const char *address, bool live, Error *err) {
    const char *spool = socket_settings.spool;
    if (spool && (socket_settings.no_spool || !link_is_endpoint(address))) {
        error_set(err, ERROR_USAGE, "--spool goes with -o tcp://... or ipc://..., not %s",
                  socket_settings.no_spool ? "--no-spool" : "a file or a pipe");
        return NULL;
    }
    if (!link_is_endpoint(address)) {
        return pipe_sender_open(address, live, err);
    }
    bool spools_unasked = live && !spool && !socket_settings.no_spool;
    return socket_sender_open(address, spools_unasked ? "." : spool, err);
}

/* The tap is opened first, so that its failure leaves no spool or capture behind. */
Sender *sender_open(const char *address, bool live, Error *err) {
    if (!socket_settings.tap) {
        return open_main(address, live, err);
    }
    Tap *tap = tap_open(socket_settings.tap, err);
    Sender *main = tap ? open_main(address, live, err) : NULL;
    if (!main) {
        tap_free(tap);
        return NULL;
    }
    return tap_attach(tap, main);
}

Sender *sender_open_for_error(const char *address, Error *err) {
    return link_is_endpoint(address) ? socket_sender_open(address, NULL, err)
                                     : pipe_sender_open(address, false, err);
}

Receiver *receiver_open(const char *address, Error *err) {
    return (link_is_endpoint(address) ? socket_receiver_open : pipe_receiver_open)(address, err);
}

bool link_wait(int fd, int timeout_ms, Sender *output, bool *ready, Error *err) {
    if (strand_is_current()) {
        return strand_wait(fd, timeout_ms, ready, err);
    }
    struct pollfd watched[] = {{.fd = fd, .events = POLLIN}, {.fd = -1}};
    if (output) {
        watched[1] = (struct pollfd){.fd = output->watch.fd, .events = output->watch.events};
    }
    if (poll(watched, COUNT_OF(watched), timeout_ms) < 0 && errno != EINTR) {
        return FAIL_SYSTEM(err, "waiting for input");
    }
    *ready = watched[0].revents != 0;
    return !output || watched[1].revents == 0 || output->tend(output, err);
}
