/* From the clock of the computer that sent an XDF stream to that of the recorder. Starts as {0}. */
#pragma once

#include "formats/store.h"

typedef struct {
    off_t position; /* in the file */
    double time;    /* on the sender's clock */
    double offset;  /* to add to it */
} XdfOffset;

/* The measurements between two restarts of the sender. */
typedef struct {
    XdfOffset first;
    XdfOffset last;
    TimeMap map;
} ClockEra;

typedef struct {
    size_t count;
    size_t capacity;
    XdfOffset *offsets;
    size_t era_count;
    ClockEra *eras;
    size_t era; /* of the latest sample */
} SenderClock;

void sender_clock_add(SenderClock *clock, XdfOffset offset);
/* After the last offset. */
void sender_clock_fit(SenderClock *clock);
/* The recorder's time for a stamp found at `position`, which must never go back. */
double sender_clock_convert(SenderClock *clock, off_t position, double stamp);
void sender_clock_free(SenderClock *clock);
