#include "stream/wait.h"

#include "base/memory.h"
#include "stream/coroutine.h"

#include <errno.h>

bool link_wait(int fd, int timeout_ms, Sender *output, bool *ready, Error *err) {
    if (coroutine_is_current()) {
        return coroutine_wait(fd, timeout_ms, ready, err);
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
