/* What the two ends of a socket say to each other. peck-sockets(7) gives the protocol. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PROTOCOL_VERSION = 1,
    HEADER_BYTES = 18,
    MAX_TEXT_BYTES = 1024,
    WINDOW_BYTES = 12 << 20,      /* the credit that a reader grants */
    LOCAL_WINDOW_BYTES = 4 << 20, /* with no network's delay to cover, less stays in the cache */
    HINT_SECONDS = 5,             /* before an end says what it is waiting for */
    BEAT_MS = 250,                /* how often each end checks that the other is connected */
};

static inline size_t window_bytes(bool local) {
    return local ? LOCAL_WINDOW_BYTES : WINDOW_BYTES;
}

typedef enum {
    MESSAGE_FOREIGN = 0, /* of another protocol, or another version of this one */
    MESSAGE_JOIN = 1,    /* the empty message that starts each connection */

    /* From the sender. An offer's number is the stream's identity. The position of an offer or a
     * beat is the sender's calendar clock, in microseconds. */
    MESSAGE_OFFER_ONCE = 'O',
    MESSAGE_OFFER_SPOOL = 'S', /* the text describes the spool */
    MESSAGE_OFFER_TAP = 'T',
    MESSAGE_DATA = 'D',
    MESSAGE_END = 'E', /* the stream ends at this position; a text says why it failed */
    MESSAGE_BEAT = 'B',

    /* From the reader. */
    MESSAGE_REQUEST = 'R', /* send from this position; the number is the reader's identity */
    MESSAGE_WATCH = 'W',   /* the same, from one whose reading counts for nothing */
    MESSAGE_CREDIT = 'C',  /* it has all before this position, and takes `number` bytes more */
    MESSAGE_ACKNOWLEDGE = 'A',
    MESSAGE_LEAVE = 'L', /* its own output was closed */

    /* From either: nothing more will come on this connection, and the text says why. */
    MESSAGE_STOP = 'X',
} MessageKind;

typedef struct {
    MessageKind kind;
    uint64_t position; /* bytes of the stream before the place meant */
    uint64_t number;
    const char *body; /* borrowed */
    size_t size;
} Message;

/* The message borrows from `bytes`. */
Message message_decode(const void *bytes, size_t size);
/* The body, for "%.*s". */
#define MESSAGE_TEXT(message) (int)(message)->size, (message)->body

/* A random identity, never zero. */
uint64_t identity_new(void);

/* An encoded message, which a backlog and libzmq can share. */
typedef struct {
    atomic_size_t holders;
    uint64_t position;
    size_t size; /* of the body */
    char bytes[];
} Packet;

/* The caller holds the packet, and fills in its body if the message has a size but no body. */
Packet *packet_new(Message message);
/* Cuts the body short. The packet must not be shared yet, and may move. */
Packet *packet_trim(Packet *packet, size_t size);
char *packet_body(Packet *packet);
Packet *packet_hold(Packet *packet);
void packet_release(Packet *packet);
