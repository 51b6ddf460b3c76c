/* Where messages to the task go: a datagram socket, a stream socket or a serial device. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/socket.h>

typedef enum { TARGET_CLOSED, TARGET_DATAGRAM, TARGET_STREAM, TARGET_SERIAL } TargetKind;

/* Starts as {0}. */
typedef struct {
    TargetKind kind;
    const char *name;
    int fd; /* -1 while there is no connection */
    struct sockaddr_storage address;
    socklen_t address_size;
    int64_t baud;
} MessageTarget;

/* Checks the name and looks up its host, but neither connects nor opens. */
CHECKED bool message_target_parse(MessageTarget *target, const char *name, int64_t baud,
                                  Error *err);
/* Connects or opens, unless that is done. It waits for a few milliseconds at most. */
CHECKED bool message_target_connect(MessageTarget *target, Error *err);
/* Sends the whole line now, or fails. A connection that was lost is made again first. */
CHECKED bool message_target_send(MessageTarget *target, const char *line, size_t size, Error *err);
void message_target_close(MessageTarget *target);
