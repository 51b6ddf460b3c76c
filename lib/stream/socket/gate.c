#include "stream/socket/gate.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/thread.h"
#include "stream/socket/zeromq.h"

#include <string.h>

struct Gate {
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

static bool admits(const Gate *gate, const Part *client_key) {
    Key key;
    return client_key->size == KEY_BYTES &&
           zmq.zmq_z85_encode(key.text, client_key->bytes, KEY_BYTES) &&
           keyring_allows(gate->keyring, &key);
}

static void reply(void *socket, const Part *id, bool admitted) {
    zmq.zmq_send(socket, "1.0", 3, ZMQ_SNDMORE);
    zmq.zmq_send(socket, id->bytes, size_min(id->size, sizeof id->bytes), ZMQ_SNDMORE);
    zmq.zmq_send(socket, admitted ? "200" : "400", 3, ZMQ_SNDMORE);
    zmq.zmq_send(socket, "", 0, ZMQ_SNDMORE); /* status text */
    zmq.zmq_send(socket, "", 0, ZMQ_SNDMORE); /* user */
    zmq.zmq_send(socket, "", 0, 0);           /* metadata */
}

static void *keep_gate(void *context) {
    Gate *gate = context;
    for (;;) {
        Part parts[PART_COUNT] = {0};
        if (!receive_request(gate->socket, parts)) {
            break;
        }
        reply(gate->socket, &parts[REQUEST_ID], admits(gate, &parts[CLIENT_KEY]));
    }
    zmq.zmq_close(gate->socket);
    return NULL;
}

Gate *gate_open(void *context, const Keyring *keyring, Error *err) {
    Gate *gate = NEW(Gate, 1);
    gate->keyring = keyring;
    gate->socket = zmq.zmq_socket(context, ZMQ_REP);
    bool bound = (gate->socket && zeromq_set(gate->socket, ZMQ_LINGER, 0) &&
                  zmq.zmq_bind(gate->socket, "inproc://zeromq.zap.01") == 0) ||
                 FAIL_SYSTEM(err, "cannot check keys");
    if (!bound || !thread_start(&gate->thread, keep_gate, gate, err)) {
        zmq.zmq_close(gate->socket);
        free(gate);
        return NULL;
    }
    return gate;
}

void gate_free(Gate *gate) {
    if (gate) {
        pthread_join(gate->thread, NULL);
        free(gate);
    }
}
