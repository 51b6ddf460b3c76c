/* How a live source waits. */
#pragma once

#include "stream/outlet.h"

/* Sends on what the stage has written, and waits as link_wait does. `outlet` is the ReadOptions'.
 * A wait is never longer than WAIT_MS, so that no Ctrl-C can slip in before it and go unseen. */
CHECKED bool live_wait(Outlet *const *outlet, int fd, int timeout_ms, bool *ready, Error *err);

enum { WAIT_MS = 250 };

/* When the latest wait ended, by clock_calendar, or 0 if there has been none since the last call.
 */
double live_take_waking(void);
/* Samples have just come. A wait that goes on for long after them is reported. */
void live_note_samples(const char *name);

/* Tells a user who has waited for a source since `since` (clock_seconds) what is missing, once. */
void live_hint(const char *name, double since, bool *given);
