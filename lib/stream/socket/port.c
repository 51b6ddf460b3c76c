/* Both ends are ROUTER sockets, the one kind that tells connections apart and reports a send to
 * one that has ended. Credit bounds the queues, so high-water marks, which drop messages, are off.
 */
#include "stream/socket/port.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "stream/socket/authenticator.h"
#include "stream/socket/handshakes.h"
#include "stream/socket/zeromq.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LINGER_MS = 100,
    HEARTBEAT_MS = 1000,
    SILENCE_MS = 5000, /* ends a connection, or an attempt at one, across a network */
    LOCAL_RETRY_MS = 10,
    REMOTE_RETRY_MS = 100,
    CURVE_OVERHEAD_BYTES = 64,
};

struct Port {
    Endpoint endpoint;
    void *context;
    void *socket;
    int fd;
    zmq_msg_t received;
    Authenticator *authenticator;
    bool owns_path;
    Handshakes handshakes; /* when connecting */
};

bool peer_equal(const Peer *a, const Peer *b) {
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static bool set_key(void *socket, int option, const Key *key) {
    return zmq.zmq_setsockopt(socket, option, key->text, sizeof key->text) == 0;
}

static bool set_keys(void *socket, const Endpoint *endpoint) {
    const Keyring *keys = &endpoint->keyring;
    if (endpoint->listens) {
        return zeromq_set(socket, ZMQ_CURVE_SERVER, 1) &&
               set_key(socket, ZMQ_CURVE_SECRETKEY, &keys->secret) &&
               zmq.zmq_setsockopt(socket, ZMQ_ZAP_DOMAIN, "peck", strlen("peck")) == 0;
    }
    return set_key(socket, ZMQ_CURVE_SERVERKEY, &keys->allowed[0]) &&
           set_key(socket, ZMQ_CURVE_PUBLICKEY, &keys->public) &&
           set_key(socket, ZMQ_CURVE_SECRETKEY, &keys->secret);
}

/* On one machine the kernel reports a dead peer, and a suspended one is waited for, as on a pipe.
 */
static bool set_timers(void *socket, const Endpoint *endpoint) {
    if (endpoint->local) {
        return zeromq_set(socket, ZMQ_RECONNECT_IVL, LOCAL_RETRY_MS);
    }
    return zeromq_set(socket, ZMQ_RECONNECT_IVL, REMOTE_RETRY_MS) &&
           zeromq_set(socket, ZMQ_HEARTBEAT_IVL, HEARTBEAT_MS) &&
           zeromq_set(socket, ZMQ_HEARTBEAT_TIMEOUT, SILENCE_MS) &&
           zeromq_set(socket, ZMQ_CONNECT_TIMEOUT, SILENCE_MS) &&
           zeromq_set(socket, ZMQ_HANDSHAKE_IVL, SILENCE_MS);
}

static bool make_socket(Port *port, size_t max_body) {
    const Endpoint *endpoint = &port->endpoint;
    const int64_t max_size = (int64_t)max_body + HEADER_BYTES + CURVE_OVERHEAD_BYTES;
    port->context = zmq.zmq_ctx_new();
    void *socket = port->socket = zmq.zmq_socket(port->context, ZMQ_ROUTER);
    /* PROBE_ROUTER sends JOIN, and IMMEDIATE makes each connection a new peer. */
    return socket && zeromq_set(socket, ZMQ_ROUTER_MANDATORY, 1) &&
           zeromq_set(socket, ZMQ_PROBE_ROUTER, 1) && zeromq_set(socket, ZMQ_IMMEDIATE, 1) &&
           zeromq_set(socket, ZMQ_SNDHWM, 0) && zeromq_set(socket, ZMQ_RCVHWM, 0) &&
           zeromq_set(socket, ZMQ_LINGER, LINGER_MS) &&
           zeromq_set(socket, ZMQ_IPV6, strchr(endpoint->url, '[') != NULL) &&
           zmq.zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &max_size, sizeof max_size) == 0 &&
           set_timers(socket, endpoint) && (!endpoint->secure || set_keys(socket, endpoint)) &&
           zmq.zmq_getsockopt(socket, ZMQ_FD, &port->fd, &(size_t){sizeof port->fd}) == 0;
}

static bool start_listening(Port *port, Error *err) {
    const Endpoint *endpoint = &port->endpoint;
    if (endpoint->path && !endpoint_check_path_free(endpoint->path, err)) {
        return false;
    }
    if (endpoint->secure) {
        port->authenticator = authenticator_open(port->context, &endpoint->keyring, err);
        if (!port->authenticator) {
            return false;
        }
    }
    mode_t former = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    bool bound = zmq.zmq_bind(port->socket, endpoint->url) == 0;
    umask(former);
    if (!bound) {
        return errno == ENODEV || errno == EADDRNOTAVAIL
                   ? FAIL(err, "cannot listen on %s: give an address of this machine, or 0.0.0.0",
                          endpoint->name)
                   : FAIL_SYSTEM(err, "cannot listen on %s", endpoint->name);
    }
    port->owns_path = endpoint->path != NULL;
    if (port->owns_path) {
        interrupt_remember_file(endpoint->path);
    }
    return true;
}

static bool start_connecting(Port *port, Error *err) {
    return (handshakes_watch(&port->handshakes, port->context, port->socket) &&
            zmq.zmq_connect(port->socket, port->endpoint.url) == 0) ||
           FAIL_SYSTEM(err, "cannot connect to %s", port->endpoint.name);
}

/* Messages are allocated and freed in bursts. Left to itself, malloc hands that memory back to the
 * kernel each time, and faulting it in again costs a quarter of the throughput. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, WINDOW_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * WINDOW_BYTES);
}

Port *port_open(const char *address, bool listens, size_t max_body, Error *err) {
    Endpoint endpoint;
    if (!zeromq_load(err) || !endpoint_parse(&endpoint, address, listens, err)) {
        return NULL;
    }
    keep_freed_memory();
    Port *port = NEW(Port, 1);
    port->endpoint = endpoint;
    zmq.zmq_msg_init(&port->received);
    if (!(make_socket(port, max_body) || FAIL_SYSTEM(err, "cannot open %s", endpoint.name)) ||
        !(endpoint.listens ? start_listening(port, err) : start_connecting(port, err))) {
        port_close(port);
        return NULL;
    }
    return port;
}

void port_close(Port *port) {
    if (!port) {
        return;
    }
    if (port->owns_path) {
        interrupt_forget_file(port->endpoint.path);
        unlink(port->endpoint.path);
    }
    zmq.zmq_msg_close(&port->received);
    handshakes_stop(&port->handshakes, port->socket);
    zmq.zmq_close(port->socket);
    while (zmq.zmq_ctx_term(port->context) != 0 && errno == EINTR) {
    }
    authenticator_free(port->authenticator);
    endpoint_free(&port->endpoint);
    free(port);
}

const Endpoint *port_endpoint(const Port *port) {
    return &port->endpoint;
}

static void release_sent(void *bytes, void *packet) {
    (void)bytes;
    packet_release(packet);
}

bool port_send_packet(Port *port, const Peer *peer, Packet *packet) {
    zmq_msg_t body;
    if (zmq.zmq_msg_init_data(&body, packet->bytes, HEADER_BYTES + packet->size, release_sent,
                              packet) != 0) {
        memory_exhausted();
    }
    /* libzmq polls even when told not to wait, so Ctrl-C can interrupt either part. */
    const int flags = ZMQ_DONTWAIT;
    bool sent = TEMP_FAILURE_RETRY(zmq.zmq_send(port->socket, peer->bytes, peer->size,
                                                flags | ZMQ_SNDMORE)) >= 0 &&
                TEMP_FAILURE_RETRY(zmq.zmq_msg_send(&body, port->socket, flags)) >= 0;
    zmq.zmq_msg_close(&body);
    return sent;
}

bool port_send(Port *port, const Peer *peer, Message message) {
    return port_send_packet(port, peer, packet_new(message));
}

void port_dismiss(Port *port, const Peer *peer, const char *reason) {
    size_t size = size_min(strlen(reason), MAX_TEXT_BYTES);
    port_send(port, peer, (Message){.kind = MESSAGE_STOP, .body = reason, .size = size});
}

static bool receive_part(Port *port) {
    return TEMP_FAILURE_RETRY(zmq.zmq_msg_recv(&port->received, port->socket, ZMQ_DONTWAIT)) >= 0;
}

bool port_receive(Port *port, Peer *peer, Message *message) {
    zmq_msg_t *part = &port->received;
    if (!receive_part(port)) {
        return false;
    }
    peer->size = (uint8_t)size_min(zmq.zmq_msg_size(part), sizeof peer->bytes);
    memcpy(peer->bytes, zmq.zmq_msg_data(part), peer->size);
    size_t part_count = 0;
    while (zmq.zmq_msg_more(part) && receive_part(port)) {
        part_count++;
    }
    *message = part_count == 1 ? message_decode(zmq.zmq_msg_data(part), zmq.zmq_msg_size(part))
                               : (Message){.kind = MESSAGE_FOREIGN};
    return true;
}

bool port_pending(Port *port) {
    int events = 0;
    /* When interrupted, say yes: that costs only a look. */
    return zmq.zmq_getsockopt(port->socket, ZMQ_EVENTS, &events, &(size_t){sizeof events}) != 0 ||
           (events & ZMQ_POLLIN);
}

int port_fd(const Port *port) {
    return port->fd;
}

bool port_check(Port *port, Error *err) {
    if (!port->handshakes.reports || handshakes_check(&port->handshakes, &port->endpoint, err)) {
        return true;
    }
    /* libzmq gives up after a refusal, but the listener may yet be put right. */
    zmq.zmq_disconnect(port->socket, port->endpoint.url);
    zmq.zmq_connect(port->socket, port->endpoint.url);
    return false;
}
