#include "stream/socket/queue.h"

#include "base/memory.h"

#include <pthread.h>
#include <string.h>

static const size_t fifo_limits[QUEUE_KIND_COUNT] = {
    [QUEUE_LOSSLESS] = SIZE_MAX,
    [QUEUE_ROWS] = 1 << 20,
    [QUEUE_SAMPLES] = 2 << 20,
};

/* packets[first] to packets[end - 1], in order of position. */
typedef struct {
    Packet **packets;
    size_t first;
    size_t end;
    size_t capacity;
    size_t bytes;
} Fifo;

struct Queue {
    Backlog backlog;
    pthread_mutex_t lock;
    Fifo fifos[QUEUE_KIND_COUNT];
};

static void fifo_push(Fifo *fifo, Packet *packet) {
    if (fifo->first > fifo->end / 2) {
        fifo->end -= fifo->first;
        memmove(fifo->packets, fifo->packets + fifo->first, fifo->end * sizeof *fifo->packets);
        fifo->first = 0;
    }
    RESERVE(fifo->packets, fifo->capacity, fifo->end + 1);
    fifo->packets[fifo->end++] = packet;
    fifo->bytes += packet->size;
}

static void fifo_pop(Fifo *fifo) {
    Packet *packet = fifo->packets[fifo->first++];
    fifo->bytes -= packet->size;
    packet_release(packet);
}

/* The first packet at or after `position`, or NULL. */
static Packet *fifo_find(const Fifo *fifo, uint64_t position) {
    size_t low = fifo->first;
    size_t high = fifo->end;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (fifo->packets[middle]->position < position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < fifo->end ? fifo->packets[low] : NULL;
}

static Packet *fetch(Backlog *backlog, uint64_t position, Error *err) {
    Queue *queue = (Queue *)backlog;
    Packet *first = NULL;
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < QUEUE_KIND_COUNT; i++) {
        Packet *packet = fifo_find(&queue->fifos[i], position);
        if (packet && (!first || packet->position < first->position)) {
            first = packet;
        }
    }
    if (first) {
        packet_hold(first);
    } else {
        error_set(err, ERROR_DATA, "that part of the stream is no longer kept");
    }
    pthread_mutex_unlock(&queue->lock);
    return first;
}

static void release(Backlog *backlog, uint64_t position) {
    Queue *queue = (Queue *)backlog;
    Fifo *fifo = &queue->fifos[QUEUE_LOSSLESS];
    pthread_mutex_lock(&queue->lock);
    while (fifo->first < fifo->end && fifo->packets[fifo->first]->position < position) {
        fifo_pop(fifo);
    }
    pthread_mutex_unlock(&queue->lock);
}

Queue *queue_new(MessageKind offer) {
    Queue *queue = NEW(Queue, 1);
    queue->backlog.offer = offer;
    queue->backlog.description = "";
    queue->backlog.fetch = fetch;
    queue->backlog.release = offer == MESSAGE_OFFER_ONCE ? release : NULL;
    pthread_mutex_init(&queue->lock, NULL);
    return queue;
}

void queue_free(Queue *queue) {
    for (size_t i = 0; i < QUEUE_KIND_COUNT; i++) {
        Fifo *fifo = &queue->fifos[i];
        while (fifo->first < fifo->end) {
            fifo_pop(fifo);
        }
        free(fifo->packets);
    }
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

Backlog *queue_backlog(Queue *queue) {
    return &queue->backlog;
}

Packet *queue_prepare(const Queue *queue, size_t size) {
    return packet_new(
        (Message){.kind = MESSAGE_DATA, .position = queue->backlog.end, .size = size});
}

void queue_add(Queue *queue, QueueKind kind, Packet *packet) {
    Fifo *fifo = &queue->fifos[kind];
    pthread_mutex_lock(&queue->lock);
    while (fifo->first < fifo->end && fifo->bytes + packet->size > fifo_limits[kind]) {
        fifo_pop(fifo);
    }
    fifo_push(fifo, packet);
    queue->backlog.end += packet->size;
    pthread_mutex_unlock(&queue->lock);
}

size_t queue_unreleased(Queue *queue) {
    pthread_mutex_lock(&queue->lock);
    size_t bytes = queue->fifos[QUEUE_LOSSLESS].bytes;
    pthread_mutex_unlock(&queue->lock);
    return bytes;
}
