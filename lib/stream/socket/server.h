/* Serves a backlog to the readers on a port, from a thread of its own, so that they can connect,
 * resume and catch up whatever the program is doing. */
#pragma once

#include "stream/socket/backlog.h"
#include "stream/socket/port.h"

typedef struct Server Server;

typedef struct {
    size_t connections;
    size_t readers;    /* the connections that do not merely watch */
    bool met;          /* some reader has asked for the stream */
    bool acknowledged; /* some reader has confirmed the closing frame */
    double alone;      /* seconds without a connection */
} Audience;

/* Takes over the port, even when it fails. The backlog outlives the server. */
CHECKED Server *server_start(Port *port, Backlog *backlog, Error *err);
void server_stop(Server *server);
const Endpoint *server_endpoint(const Server *server);

/* Both say that the backlog has grown, and never wait. The first leaves all the work to the
 * server's thread. The second spares readers that were up to date the delay of waking it. */
void server_wake(Server *server);
void server_announce(Server *server, uint64_t former_end);
/* The backlog will grow no more. `failure` is why, or "" if the stream is complete. */
void server_end(Server *server, const char *failure);

/* Readable when the backlog has been released, the audience has changed or there is a failure. */
int server_news_fd(const Server *server);
void server_clear_news(Server *server);
/* Fails once a stream that is offered only once cannot be delivered. Never waits. */
CHECKED bool server_check(const Server *server, Error *err);
Audience server_audience(Server *server);
