#include "stream/socket/handshakes.h"

#include "stream/socket/zeromq.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_HANG_UPS = 5 };

bool handshakes_watch(Handshakes *handshakes, void *context, void *socket) {
    static const char address[] = "inproc://handshakes";
    const int events = ZMQ_EVENT_CONNECTED | ZMQ_EVENT_DISCONNECTED |
                       ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL |
                       ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
    handshakes->reports = zmq.zmq_socket(context, ZMQ_PAIR);
    /* With a high-water mark, reports left unread would block libzmq's own thread. */
    return handshakes->reports && zeromq_set(handshakes->reports, ZMQ_RCVHWM, 0) &&
           zmq.zmq_socket_monitor(socket, address, events) == 0 &&
           zmq.zmq_connect(handshakes->reports, address) == 0;
}

/* A report has two parts: the event's number and a value, then the address. */
static bool next_event(void *reports, uint16_t *event) {
    return zmq.zmq_recv(reports, event, sizeof *event, ZMQ_DONTWAIT) >= 0 &&
           TEMP_FAILURE_RETRY(zmq.zmq_recv(reports, NULL, 0, 0)) >= 0;
}

static const char *refusal_in(Handshakes *handshakes, uint16_t event, bool secure) {
    static const char misfit[] = "is not a peck stream, or only one end has --key and --allow";
    switch (event) {
    case ZMQ_EVENT_HANDSHAKE_FAILED_AUTH:
        return "does not allow this key; add its .pub file to --allow there";
    case ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL:
        return misfit;
    case ZMQ_EVENT_DISCONNECTED:
        /* libzmq drops a socket of the wrong type with no report on the handshake. */
        return handshakes->last_event == ZMQ_EVENT_CONNECTED ? misfit : NULL;
    case ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL:
        /* A listener just hangs up on a greeting that is sealed for another key. */
        return secure && ++handshakes->hang_ups >= MAX_HANG_UPS
                   ? "hangs up on every greeting; check that --allow names its .pub file"
                   : NULL;
    case ZMQ_EVENT_HANDSHAKE_SUCCEEDED:
        handshakes->hang_ups = 0;
        return NULL;
    default:
        return NULL;
    }
}

bool handshakes_check(Handshakes *handshakes, const Endpoint *endpoint, Error *err) {
    const char *refusal = NULL;
    for (uint16_t event; next_event(handshakes->reports, &event); handshakes->last_event = event) {
        const char *latest = refusal_in(handshakes, event, endpoint->secure);
        if (latest || event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) {
            refusal = latest;
        }
    }
    return !refusal || FAIL(err, "%s %s", endpoint->name, refusal);
}

void handshakes_stop(Handshakes *handshakes, void *socket) {
    if (handshakes->reports) {
        zmq.zmq_socket_monitor(socket, NULL, 0);
        zmq.zmq_close(handshakes->reports);
    }
}
