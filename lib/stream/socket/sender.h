/* The sending end of a lossless socket. */
#pragma once

#include "stream/link.h"

/* With a spool (a file or a folder), writes never wait for a reader, and any number of readers may
 * come and go. With NULL, it is like a pipe to one reader. */
CHECKED Sender *socket_sender_open(const char *address, const char *spool, Error *err);
