/* One end of a socket, listening or connecting, that exchanges messages with peers.
 *
 * A peer is a single connection: its messages arrive whole and in order, starting with JOIN, and a
 * reconnection is a new peer. Nothing here blocks. One thread at a time may use a port. */
#pragma once

#include "stream/socket/endpoint.h"
#include "stream/socket/message.h"

typedef struct Port Port;

typedef struct {
    uint8_t size;
    uint8_t bytes[UINT8_MAX];
} Peer;

bool peer_equal(const Peer *a, const Peer *b);

/* `listens` is the default. A peer that sends a body of over `max_body` bytes is cut off. */
CHECKED Port *port_open(const char *address, bool listens, size_t max_body, Error *err);
/* Gives queued messages a moment to leave. Accepts NULL. */
void port_close(Port *port);
const Endpoint *port_endpoint(const Port *port);

/* False when the connection has ended. */
bool port_send(Port *port, const Peer *peer, Message message);
/* The same, taking over the caller's hold on the packet. */
bool port_send_packet(Port *port, const Peer *peer, Packet *packet);
/* Sends STOP. */
void port_dismiss(Port *port, const Peer *peer, const char *reason);

/* False when nothing is waiting. The message is valid until the next call. */
bool port_receive(Port *port, Peer *peer, Message *message);
bool port_pending(Port *port);
/* Signals new messages only: poll it straight after port_receive or port_pending has said no. */
int port_fd(const Port *port);

/* Fails when the listener that this port connects to has refused it. */
CHECKED bool port_check(Port *port, Error *err);
