/* The reading end of a socket, whether its sender is lossless or a tap. */
#pragma once

#include "stream/link.h"

/* After Ctrl-C its input comes to an end, unless the sender is closing the stream too. */
CHECKED Receiver *socket_receiver_open(const char *address, Error *err);
