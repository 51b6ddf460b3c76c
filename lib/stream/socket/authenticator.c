#include "stream/socket/authenticator.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/thread.h"
#include "cli/report.h"
#include "stream/socket/zeromq.h"

#include <math.h>
#include <netinet/in.h>
#include <string.h>

struct Authenticator {
    void *socket;
    const Keyring *keyring;
    double reported; /* clock_seconds at the latest report of a refusal */
    pthread_t thread;
};

/* The parts of a request, in order. */
enum { VERSION, REQUEST_ID, DOMAIN, ADDRESS, ROUTING_ID, MECHANISM, CLIENT_KEY, PART_COUNT };

typedef struct {
    size_t size;
    uint8_t bytes[INET6_ADDRSTRLEN]; /* an address is the longest part that is looked at */
} Part;

/* False once the context has ended. Of a long part, only the start is kept. */
static bool receive_request(void *socket, Part parts[PART_COUNT]) {
    int more = 1;
    for (size_t i = 0; more; i++) {
        Part *part = &parts[size_min(i, PART_COUNT - 1)];
        int size = zmq.zmq_recv(socket, part->bytes, sizeof part->bytes, 0);
        if (size < 0 || zmq.zmq_getsockopt(socket, ZMQ_RCVMORE, &more, &(size_t){sizeof more})) {
            return false;
        }
        part->size = (size_t)size;
    }
    return true;
}

/* A refused peer tries again and again, so refusals are reported only now and then. */
static void report_refusal(Authenticator *authenticator, const Key *key, const Part *address) {
    static const double report_seconds = 60;
    if (clock_seconds() - authenticator->reported >= report_seconds) {
        authenticator->reported = clock_seconds();
        WARN("refused %.*s, whose key is not in --allow: public %s",
             (int)size_min(address->size, sizeof address->bytes), address->bytes, key->text);
    }
}

static bool admits(Authenticator *authenticator, const Part parts[PART_COUNT]) {
    Key key;
    if (parts[CLIENT_KEY].size != KEY_BYTES ||
        !zmq.zmq_z85_encode(key.text, parts[CLIENT_KEY].bytes, KEY_BYTES)) {
        return false;
    }
    const bool allowed = keyring_allows(authenticator->keyring, &key);
    if (!allowed) {
        report_refusal(authenticator, &key, &parts[ADDRESS]);
    }
    return allowed;
}

static void reply(void *socket, const Part *id, bool admitted) {
    zmq.zmq_send(socket, "1.0", 3, ZMQ_SNDMORE);
    zmq.zmq_send(socket, id->bytes, size_min(id->size, sizeof id->bytes), ZMQ_SNDMORE);
    zmq.zmq_send(socket, admitted ? "200" : "400", 3, ZMQ_SNDMORE);
    zmq.zmq_send(socket, "", 0, ZMQ_SNDMORE); /* status text */
    zmq.zmq_send(socket, "", 0, ZMQ_SNDMORE); /* user */
    zmq.zmq_send(socket, "", 0, 0);           /* metadata */
}

static void *answer_requests(void *context) {
    Authenticator *authenticator = context;
    for (;;) {
        Part parts[PART_COUNT] = {0};
        if (!receive_request(authenticator->socket, parts)) {
            break;
        }
        reply(authenticator->socket, &parts[REQUEST_ID], admits(authenticator, parts));
    }
    zmq.zmq_close(authenticator->socket);
    return NULL;
}

Authenticator *authenticator_open(void *context, const Keyring *keyring, Error *err) {
    Authenticator *authenticator = NEW(Authenticator, 1);
    authenticator->keyring = keyring;
    authenticator->reported = -INFINITY;
    authenticator->socket = zmq.zmq_socket(context, ZMQ_REP);
    bool bound = (authenticator->socket && zeromq_set(authenticator->socket, ZMQ_LINGER, 0) &&
                  zmq.zmq_bind(authenticator->socket, "inproc://zeromq.zap.01") == 0) ||
                 FAIL_SYSTEM(err, "cannot check keys");
    if (!bound || !thread_start(&authenticator->thread, answer_requests, authenticator, err)) {
        zmq.zmq_close(authenticator->socket);
        free(authenticator);
        return NULL;
    }
    return authenticator;
}

void authenticator_free(Authenticator *authenticator) {
    if (authenticator) {
        pthread_join(authenticator->thread, NULL);
        free(authenticator);
    }
}
