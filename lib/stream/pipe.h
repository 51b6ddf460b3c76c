/* The transport over a file descriptor: a pipe, a file or a device. */
#pragma once

#include "stream/link.h"

/* `path` is NULL or "-" for the standard stream. */
CHECKED Sender *pipe_sender_open(const char *path, bool live, Error *err);
CHECKED Receiver *pipe_receiver_open(const char *path, Error *err);
