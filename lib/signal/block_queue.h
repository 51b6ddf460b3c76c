/* Blocks and gaps that wait while a filter looks ahead. Past a few hundred MB they wait in a
 * temporary file. A BlockQueue starts as {0}. */
#pragma once

#include "base/spill.h"
#include "stream/stage.h"

typedef struct {
    Spill spill;
} BlockQueue;

/* Where the queue's contents go, in the order in which they came. */
typedef struct {
    bool (*block)(Stage *stage, const Block *block, Error *err);
    bool (*gap)(Stage *stage, const char *reason, Error *err); /* only if gaps were added */
} QueueReader;

CHECKED bool block_queue_add(BlockQueue *queue, const Block *block, const Signal *signal,
                             Error *err);
/* `reason` is interned. */
CHECKED bool block_queue_add_gap(BlockQueue *queue, const char *reason, Error *err);

/* Hands everything to the reader, and leaves the queue empty. */
CHECKED bool block_queue_drain(BlockQueue *queue, QueueReader reader, Stage *stage, Error *err);
