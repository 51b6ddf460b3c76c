#include "formats/live/subscriber.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/thread.h"
#include "stream/socket/zeromq.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    MOST_WAITING_BYTES = 256 << 20,
    STOP_MS = 100, /* how long the thread may take to notice that it is to stop */
    RETRY_MS = 20,
};

/* Each buffer holds messages: the sizes of the parts, and then the parts. */
struct Subscriber {
    void *context;
    void *socket;
    pthread_t thread;
    bool running;
    atomic_bool stopping;
    int wakeup;

    pthread_mutex_t lock;
    Buffer waiting; /* under the lock */

    Buffer taken;
    size_t position; /* of its next message */
    bool rewound;
};

static bool receive_message(void *socket, zmq_msg_t *part, Buffer *message) {
    size_t sizes[PUBLICATION_PARTS] = {0};
    message->size = 0;
    buffer_add(message, sizes, sizeof sizes);
    for (size_t i = 0; i == 0 || zmq.zmq_msg_more(part); i++) {
        if (zmq.zmq_msg_recv(part, socket, 0) < 0) {
            return false;
        }
        if (i < PUBLICATION_PARTS) {
            sizes[i] = zmq.zmq_msg_size(part);
            buffer_add(message, zmq.zmq_msg_data(part), sizes[i]);
        }
    }
    memcpy(message->bytes, sizes, sizeof sizes);
    return true;
}

static void *receive(void *context) {
    Subscriber *subscriber = context;
    OWNED_BY(buffer_free) Buffer message = {0};
    zmq_msg_t part;
    zmq.zmq_msg_init(&part);
    while (!subscriber->stopping) {
        if (!receive_message(subscriber->socket, &part, &message)) {
            continue;
        }
        pthread_mutex_lock(&subscriber->lock);
        if (subscriber->waiting.size == 0) {
            wakeup_send(subscriber->wakeup);
        }
        if (subscriber->waiting.size < MOST_WAITING_BYTES) {
            buffer_add(&subscriber->waiting, message.bytes, message.size);
        }
        pthread_mutex_unlock(&subscriber->lock);
    }
    zmq.zmq_msg_close(&part);
    return NULL;
}

static bool subscribe(Subscriber *subscriber, const char *url, Error *err) {
    const int64_t most = MAX_FRAME_BYTES;
    subscriber->context = zmq.zmq_ctx_new();
    void *socket = subscriber->socket = zmq.zmq_socket(subscriber->context, ZMQ_SUB);
    return (socket != NULL && zeromq_set(socket, ZMQ_RCVHWM, 0) &&
            zeromq_set(socket, ZMQ_LINGER, 0) && zeromq_set(socket, ZMQ_RCVTIMEO, STOP_MS) &&
            zeromq_set(socket, ZMQ_RECONNECT_IVL, RETRY_MS) &&
            zeromq_set(socket, ZMQ_TCP_KEEPALIVE, 1) &&
            zeromq_set(socket, ZMQ_TCP_KEEPALIVE_IDLE, 5) &&
            zeromq_set(socket, ZMQ_TCP_KEEPALIVE_INTVL, 5) &&
            zeromq_set(socket, ZMQ_IPV6, strchr(url, '[') != NULL) &&
            zmq.zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &most, sizeof most) == 0 &&
            zmq.zmq_setsockopt(socket, ZMQ_SUBSCRIBE, "", 0) == 0 &&
            zmq.zmq_connect(socket, url) == 0) ||
           FAIL_SYSTEM(err, "cannot connect to %s", url);
}

Subscriber *subscriber_open(const char *url, Error *err) {
    int wakeup;
    if (!zeromq_load(err) || !wakeup_open(&wakeup, err)) {
        return NULL;
    }
    Subscriber *subscriber = NEW(Subscriber, 1);
    subscriber->wakeup = wakeup;
    pthread_mutex_init(&subscriber->lock, NULL);
    subscriber->running = subscribe(subscriber, url, err) &&
                          thread_start(&subscriber->thread, receive, subscriber, err);
    if (!subscriber->running) {
        subscriber_close(subscriber);
        return NULL;
    }
    return subscriber;
}

void subscriber_stop(Subscriber *subscriber) {
    subscriber->stopping = true;
    if (subscriber->running) {
        pthread_join(subscriber->thread, NULL);
    }
    subscriber->running = false;
}

void subscriber_close(Subscriber *subscriber) {
    if (subscriber == NULL) {
        return;
    }
    subscriber_stop(subscriber);
    zmq.zmq_close(subscriber->socket);
    TEMP_FAILURE_RETRY(zmq.zmq_ctx_term(subscriber->context));
    close(subscriber->wakeup);
    pthread_mutex_destroy(&subscriber->lock);
    buffer_free(&subscriber->waiting);
    buffer_free(&subscriber->taken);
    free(subscriber);
}

static void collect(Subscriber *subscriber) {
    pthread_mutex_lock(&subscriber->lock);
    wakeup_clear(subscriber->wakeup);
    if (subscriber->rewound) {
        const Buffer spent = subscriber->taken;
        subscriber->taken = subscriber->waiting;
        subscriber->waiting = spent;
        subscriber->position = 0;
    } else if (subscriber->waiting.size > 0) {
        buffer_add(&subscriber->taken, subscriber->waiting.bytes, subscriber->waiting.size);
    }
    subscriber->waiting.size = 0;
    pthread_mutex_unlock(&subscriber->lock);
}

bool subscriber_take(Subscriber *subscriber, Publication *message) {
    if (subscriber->position == subscriber->taken.size) {
        collect(subscriber);
    }
    if (subscriber->position == subscriber->taken.size) {
        return false;
    }
    const unsigned char *bytes = (const unsigned char *)subscriber->taken.bytes;
    memcpy(message->sizes, bytes + subscriber->position, sizeof message->sizes);
    subscriber->position += sizeof message->sizes;
    for (size_t i = 0; i < PUBLICATION_PARTS; i++) {
        message->parts[i] = bytes + subscriber->position;
        subscriber->position += message->sizes[i];
    }
    return true;
}

int subscriber_fd(const Subscriber *subscriber) {
    return subscriber->wakeup;
}

void subscriber_rewind(Subscriber *subscriber) {
    subscriber->position = 0;
    subscriber->rewound = true;
}
