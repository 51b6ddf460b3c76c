/* One message of the ZMQ Interface plugin of Open Ephys, 0.3 and later. */
#pragma once

#include "formats/live/subscriber.h"

typedef enum { PLUGIN_OTHER, PLUGIN_SAMPLES, PLUGIN_TTL } PluginKind;

typedef struct {
    PluginKind kind;
    uint32_t number;    /* counts every message of an acquisition, and wraps */
    const char *stream; /* interned */
    int64_t sample;     /* the number of the first sample, or of the event's */

    /* Part of a block: the samples of one channel. */
    int64_t channel;
    const char *channel_name; /* interned; "" from an old plugin */
    double rate;              /* Hz */
    size_t count;
    const unsigned char *samples; /* float32, borrowed from the publication */

    /* A change of a TTL line. */
    int edge;      /* its number from 1, negative if it fell */
    uint32_t word; /* the first 32 lines after it */
    double node;   /* the processor that it comes from; 0 when that is not given */
} PluginMessage;

CHECKED bool plugin_message_read(const Publication *publication, PluginMessage *message,
                                 Error *err);
