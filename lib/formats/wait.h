/* How a live source waits. */
#pragma once

#include "stream/outlet.h"

/* Sends on what the stage has written, and waits as link_wait does. `outlet` is the ReadOptions'.
 * A wait is never longer than WAIT_MS, so that no Ctrl-C can slip in before it and go unseen. */
CHECKED bool live_wait(Outlet *const *outlet, int fd, int timeout_ms, bool *ready, Error *err);

enum { WAIT_MS = 250 };

/* Tells a user who has waited for a source since `since` (clock_seconds) what is missing, once. */
void live_hint(const char *name, double since, bool *given);
