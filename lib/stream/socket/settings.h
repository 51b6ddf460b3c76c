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
    double spool_size;    /* megabytes; this and the next two are NAN unless given */
    double spool_age;     /* seconds */
    double spool_keep;    /* megabytes */
    const char *tap;
    bool watches; /* the program only looks on: it reads quietly, and no sender relies on it */
} SocketSettings;

extern SocketSettings socket_settings;

/* Whether a spool goes on in a new file at some size or age. */
bool socket_spool_rotates(void);

/* What every program offers, and what one that writes a stream offers besides -o. */
extern const Option link_options[];
extern const Option sender_options[];
