/* How a receiver waits. */
#pragma once

#include "stream/link.h"

/* Waits until `fd` can be read, tending `output` (which may be NULL). `ready` is false after a
 * signal, after tending, or when `timeout_ms` has passed; a negative timeout never does. A
 * receiver waits nowhere else, so that on a coroutine it can give way to others. */
CHECKED bool link_wait(int fd, int timeout_ms, Sender *output, bool *ready, Error *err);
