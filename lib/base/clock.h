/* The time that passes while a program runs, as opposed to the times in a recording. */
#pragma once

#include <time.h>

static inline double clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Seconds from an arbitrary start. They never step, whatever is done to the date. */
static inline double clock_seconds(void) {
    return clock_read(CLOCK_MONOTONIC);
}

/* Seconds since 1970, which mean the same to another process or after a restart. */
static inline double clock_calendar(void) {
    return clock_read(CLOCK_REALTIME);
}
