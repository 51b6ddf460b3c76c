#include "stream/socket/authenticator.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/thread.h"
#include "stream/socket/zeromq.h"

#include <string.h>

struct Authenticator {
    void *socket;
    const Keyring *keyring;
    pthread_t thread;
};

/* The parts of a request, in order. */
enum { VERSION, REQUEST_ID, DOMAIN, ADDRESS, ROUTING_ID, MECHANISM, CLIENT_KEY, PART_COUNT };

typedef struct {
    size_t size;
    uint8_t bytes[KEY_BYTES];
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

static bool admits(const Authenticator *authenticator, const Part *client_key) {
    Key key;
    return client_key->size == KEY_BYTES &&
           zmq.zmq_z85_encode(key.text, client_key->bytes, KEY_BYTES) &&
           keyring_allows(authenticator->keyring, &key);
}

static void reply(void *socket, const Part *id, bool admitted) {
    zmq.zmq_send(socket, "1.0", 3, ZMQ_SNDMORE);
    zmq.zmq_send(socket, id->bytes, size_min(id->size, sizeof id->bytes), ZMQ_SNDMORE);
    zmq.zmq_send(socket, admitted ? "200" : "400", 3, ZMQ_SNDMORE);
    zmq.zmq_send(socket, "", 0, ZMQ_SNDMORE); /* status text */
    zmq.zmq_send(socket, "", 0, ZMQ_SNDMORE); /* user */
    zmq.zmq_send(socket, "", 0, 0);           /* metadata */
}

static void *keep_authenticator(void *context) {
    Authenticator *authenticator = context;
    for (;;) {
        Part parts[PART_COUNT] = {0};
        if (!receive_request(authenticator->socket, parts)) {
            break;
        }
        reply(authenticator->socket, &parts[REQUEST_ID], admits(authenticator, &parts[CLIENT_KEY]));
    }
    zmq.zmq_close(authenticator->socket);
    return NULL;
}

Authenticator *authenticator_open(void *context, const Keyring *keyring, Error *err) {
    Authenticator *authenticator = NEW(Authenticator, 1);
    authenticator->keyring = keyring;
    authenticator->socket = zmq.zmq_socket(context, ZMQ_REP);
    bool bound = (authenticator->socket && zeromq_set(authenticator->socket, ZMQ_LINGER, 0) &&
                  zmq.zmq_bind(authenticator->socket, "inproc://zeromq.zap.01") == 0) ||
                 FAIL_SYSTEM(err, "cannot check keys");
    if (!bound || !thread_start(&authenticator->thread, keep_authenticator, authenticator, err)) {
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
