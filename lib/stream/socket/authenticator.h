/* Admits only the clients whose keys are allowed, by answering libzmq's questions about each new
 * connection (ZAP, ZeroMQ RFC 27) on a thread of its own. */
#pragma once

#include "stream/socket/keys.h"

typedef struct Authenticator Authenticator;

/* Comes before the context's sockets listen. `keyring` outlives the authenticator. */
CHECKED Authenticator *authenticator_open(void *context, const Keyring *keyring, Error *err);
/* Comes after the context has been terminated. Accepts NULL. */
void authenticator_free(Authenticator *authenticator);
