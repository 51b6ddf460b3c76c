/* The events of a NEV file that is still being written. */
#pragma once

#include "formats/blackrock/nev.h"

/* Starts as {0}. */
typedef struct {
    Nev nev; /* its input stays NULL when there is none */
    NevCursor cursor;
    Events held; /* packets are only roughly in order */
    double grew; /* clock_seconds at the latest packet */
} GrowingNev;

/* Waits a moment for the NEV beside an NSx to appear, and then for its headers. */
CHECKED bool growing_nev_open(GrowingNev *self, const Input *nsx, Error *err);
/* Reads the packets that are there, and passes on the events that are sure of their order, which
 * with `last` is all. */
CHECKED bool growing_nev_read(GrowingNev *self, Events *events, bool last, Error *err);
void growing_nev_close(GrowingNev *self);
