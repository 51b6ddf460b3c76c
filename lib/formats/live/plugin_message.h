/* One message of the ZMQ Interface plugin of Open Ephys, 0.3 and later. */
#pragma once

#include "formats/live/subscriber.h"

typedef enum { PLUGIN_OTHER, PLUGIN_SAMPLES, PLUGIN_TTL } PluginKind;

typedef struct {
    PluginKind kind;
    int64_t number;     /* counts every message of an acquisition */
    const char *stream; /* interned */
    int64_t sample;     /* the number of the first sample, or of the event's */

    /* Part of a block: the samples of one channel. */
    int64_t channel;
    const char *channel_name; /* interned; "" from an old plugin */
    double rate;              /* Hz */
    size_t count;
    const unsigned char *samples; /* float32, borrowed from the publication */

    int edge; /* of a TTL line: its number from 1, negative if it fell */
} PluginMessage;

CHECKED bool plugin_message_read(const Publication *publication, PluginMessage *message,
                                 Error *err);
