/* Finds out why a listener refuses a socket that connects, which would otherwise wait in silence.
 */
#pragma once

#include "stream/socket/endpoint.h"

#include <stdint.h>

/* Starts as {0}. */
typedef struct {
    void *reports; /* from libzmq's socket monitor */
    uint16_t last_event;
    int hang_ups; /* in a row */
} Handshakes;

/* Comes before the socket connects. Sets errno when it fails. */
CHECKED bool handshakes_watch(Handshakes *handshakes, void *context, void *socket);
/* Fails if there has been a refusal since the last check. */
CHECKED bool handshakes_check(Handshakes *handshakes, const Endpoint *endpoint, Error *err);
void handshakes_stop(Handshakes *handshakes, void *socket);
