#include "stream/link.h"

#include "base/memory.h"
#include "stream/pipe.h"

#include <errno.h>

const Option receiver_options[] = {{0}};
const Option sender_options[] = {{0}};

Sender *sender_open(const char *address, bool live, Error *err) {
    return pipe_sender_open(address, live, err);
}

Receiver *receiver_open(const char *address, Error *err) {
    return pipe_receiver_open(address, err);
}

bool link_wait(int fd, int timeout_ms, Sender *output, bool *ready, Error *err) {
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
