/* Receives all that a ZeroMQ PUB socket sends, on a thread of its own, since the publisher drops
 * what a busy reader leaves waiting. */
#pragma once

#include "stream/outlet.h"

typedef struct Subscriber Subscriber;

enum { PUBLICATION_PARTS = 3 };

/* A message, at any address. Parts that it lacks are empty, and further ones are left out. */
typedef struct {
    const unsigned char *parts[PUBLICATION_PARTS];
    size_t sizes[PUBLICATION_PARTS];
} Publication;

/* Once 256 MiB wait to be taken, later messages are dropped. */
CHECKED Subscriber *subscriber_open(const char *url, Error *err);
/* Accepts NULL. */
void subscriber_close(Subscriber *subscriber);

/* False when nothing has come. The message is valid until the next call. */
bool subscriber_take(Subscriber *subscriber, Publication *message);
/* Can be read from when more has come since subscriber_take was last false. */
int subscriber_fd(const Subscriber *subscriber);
/* Receives no more. What has come can still be taken. */
void subscriber_stop(Subscriber *subscriber);

/* Goes back to the first message. Until this is called, all that have been taken are kept. */
void subscriber_rewind(Subscriber *subscriber);
