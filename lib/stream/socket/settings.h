/* The options for sockets, which every program has. */
#pragma once

#include "cli/options.h"

typedef struct {
    const char *key;
    Names allow;
    double timeout; /* seconds; NAN unless given */
    const char *spool;
    bool no_spool;
    double sync_interval; /* seconds */
    const char *tap;
} SocketSettings;

extern SocketSettings socket_settings;

/* What every program offers, and what one that writes a stream offers besides -o. */
extern const Option link_options[];
extern const Option sender_options[];
