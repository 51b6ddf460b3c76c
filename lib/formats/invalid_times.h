/* The times at which a recording says that its signal is not to be used. Starts as {0}. */
#pragma once

#include "formats/track.h"

typedef struct {
    Interval time;
    int32_t channel; /* among the stored, or EVERY_CHANNEL */
} InvalidTime;

typedef struct {
    size_t count;
    size_t capacity;
    InvalidTime *items;
    double *reach; /* once they are sorted: the latest end among each and those before it */
    BadSpanList spans;
} InvalidTimes;

/* All are added before any is marked. */
void invalid_times_add(InvalidTimes *times, Interval time, int32_t channel);
/* Marks the rows of the track's next block that lie in any of them. */
void invalid_times_mark(InvalidTimes *times, Track *track);
void invalid_times_free(InvalidTimes *times);
