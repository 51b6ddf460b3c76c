/* Bytes that nobody can predict, for identities. Simulations use stats/random.h. */
#pragma once

#include <stdlib.h>
#include <sys/random.h>

/* getrandom(2) promises that a request for up to 256 bytes succeeds. */
static inline void entropy_fill(void *bytes, size_t size) {
    if (getrandom(bytes, size, 0) != (ssize_t)size) {
        abort();
    }
}
