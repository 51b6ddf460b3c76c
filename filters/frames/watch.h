/* Reports the rate, delay and gaps of a running stream once a second. It has a thread of its own,
 * so that a stream that falls silent is reported too. */
#pragma once

#include "frames/page.h"
#include "stream/frame.h"

typedef struct Watch Watch;

/* `aside` is as for page_new. */
CHECKED Watch *watch_start(bool aside, Error *err);
/* Takes frames as stream_counts_add does. Fails once the reports cannot be written. */
CHECKED bool watch_add(Watch *watch, const Frame *frame, Error *err);
/* Writes a last report. Accepts NULL. */
void watch_stop(Watch *watch);
