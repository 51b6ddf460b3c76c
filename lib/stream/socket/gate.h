/* Admits only the clients whose keys are allowed, by answering libzmq's questions about each new
 * connection (ZAP, ZeroMQ RFC 27) on a thread of its own. */
#pragma once

#include "stream/socket/keys.h"

typedef struct Gate Gate;

/* Comes before the context's sockets listen. `keyring` outlives the gate. */
CHECKED Gate *gate_open(void *context, const Keyring *keyring, Error *err);
/* Comes after the context has been terminated. Accepts NULL. */
void gate_free(Gate *gate);
