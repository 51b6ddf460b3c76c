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
