/* Tells 50 Hz mains from 60 Hz, by the peaks in the spectrum of some signal. */
#pragma once

#include "stream/signal.h"

enum { MAINS_SECONDS = 2 }; /* of signal that are looked at */

typedef struct {
    size_t count;
    double frequencies[2];
} Mains;

/* The frequency whose peak stands out, or both where both or neither do. `block` has the first rows
 * of a stretch, however few. */
Mains mains_find(const Signal *signal, const Block *block);
