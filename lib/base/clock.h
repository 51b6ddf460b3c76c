/* The time that passes while a program runs, as opposed to the times in a recording. */
#pragma once

#include <time.h>

/* Seconds from an arbitrary start. They never step, whatever is done to the date. */
static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
