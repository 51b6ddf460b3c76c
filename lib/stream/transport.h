/* Opens the transport that an address names. */
#pragma once

#include "stream/link.h"

/* Whether `address`, which may be NULL, names a socket. */
bool link_is_endpoint(const char *address);

/* `address` is a path, a ZeroMQ endpoint, or NULL or "-" for the standard stream. A live stream
 * goes to a file in place, so that it survives a crash, and to a socket through a spool. */
CHECKED Sender *sender_open(const char *address, bool live, Error *err);
/* For a stream that will hold only an error: with no spool or tap, it leaves no file behind. */
CHECKED Sender *sender_open_for_error(const char *address, Error *err);
CHECKED Receiver *receiver_open(const char *address, Error *err);
