#include "stream/socket/queue.h"

#include "base/memory.h"

#include <pthread.h>
#include <string.h>

static const size_t lane_limits[LANE_COUNT] = {
    [LANE_LOSSLESS] = SIZE_MAX,
    [LANE_ROWS] = 1 << 20,
    [LANE_SAMPLES] = 2 << 20,
};

/* packets[first] to packets[end - 1], in order of position. */
typedef struct {
    Packet **packets;
    size_t first;
    size_t end;
    size_t capacity;
    size_t bytes;
} Lane;

struct Queue {
    Backlog backlog;
    pthread_mutex_t lock;
    Lane lanes[LANE_COUNT];
};

static void lane_push(Lane *lane, Packet *packet) {
    if (lane->first > lane->end / 2) {
        lane->end -= lane->first;
        memmove(lane->packets, lane->packets + lane->first, lane->end * sizeof *lane->packets);
        lane->first = 0;
    }
    RESERVE(lane->packets, lane->capacity, lane->end + 1);
    lane->packets[lane->end++] = packet;
    lane->bytes += packet->size;
}

static void lane_pop(Lane *lane) {
    Packet *packet = lane->packets[lane->first++];
    lane->bytes -= packet->size;
    packet_release(packet);
}

/* The first packet at or after `position`, or NULL. */
static Packet *lane_find(const Lane *lane, uint64_t position) {
    size_t low = lane->first;
    size_t high = lane->end;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lane->packets[middle]->position < position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < lane->end ? lane->packets[low] : NULL;
}

static Packet *fetch(Backlog *backlog, uint64_t position, Error *err) {
    Queue *queue = (Queue *)backlog;
    Packet *first = NULL;
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < LANE_COUNT; i++) {
        Packet *packet = lane_find(&queue->lanes[i], position);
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
    Lane *lane = &queue->lanes[LANE_LOSSLESS];
    pthread_mutex_lock(&queue->lock);
    while (lane->first < lane->end && lane->packets[lane->first]->position < position) {
        lane_pop(lane);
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
    for (size_t i = 0; i < LANE_COUNT; i++) {
        Lane *lane = &queue->lanes[i];
        while (lane->first < lane->end) {
            lane_pop(lane);
        }
        free(lane->packets);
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

void queue_add(Queue *queue, LaneKind kind, Packet *packet) {
    Lane *lane = &queue->lanes[kind];
    pthread_mutex_lock(&queue->lock);
    while (lane->first < lane->end && lane->bytes + packet->size > lane_limits[kind]) {
        lane_pop(lane);
    }
    lane_push(lane, packet);
    queue->backlog.end += packet->size;
    pthread_mutex_unlock(&queue->lock);
}

size_t queue_unreleased(Queue *queue) {
    pthread_mutex_lock(&queue->lock);
    size_t bytes = queue->lanes[LANE_LOSSLESS].bytes;
    pthread_mutex_unlock(&queue->lock);
    return bytes;
}
