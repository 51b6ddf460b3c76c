/* A copy of a stream for monitors, which may join late and fall behind, and are never waited for.
 * Each gets every frame that opens, declares or ends something, and such data as is still recent.
 */
#pragma once

#include "stream/link.h"

typedef struct Tap Tap;

CHECKED Tap *tap_open(const char *address, Error *err);
/* Returns a sender that writes to both, and takes over both. */
Sender *tap_attach(Tap *tap, Sender *main);
/* Accepts NULL. */
void tap_free(Tap *tap);
