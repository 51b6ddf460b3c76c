/* A backlog in memory. Its packets lie in queues, each of which forgets at its own pace. */
#pragma once

#include "stream/socket/backlog.h"

typedef enum {
    QUEUE_LOSSLESS, /* kept until released */
    QUEUE_ROWS,     /* in these two, new packets push out old ones, but the newest always stays */
    QUEUE_SAMPLES,
    QUEUE_KIND_COUNT,
} QueueKind;

typedef struct Queue Queue;

Queue *queue_new(MessageKind offer);
void queue_free(Queue *queue);
Backlog *queue_backlog(Queue *queue);

/* The next packet, for the caller to fill in and add. */
Packet *queue_prepare(const Queue *queue, size_t size);
void queue_add(Queue *queue, QueueKind kind, Packet *packet);
/* The bytes that await release. */
size_t queue_unreleased(Queue *queue);
