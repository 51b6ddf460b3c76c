#include "stream/socket/settings.h"

#include <math.h>

SocketSettings socket_settings = {
    .timeout = NAN, .spool_size = NAN, .spool_age = NAN, .spool_keep = NAN};

const Option link_options[] = {
    {"key", "FILE", "this end's secret key for tcp; see peck-sockets(7)",
     .text = &socket_settings.key, .for_sockets = true},
    {"allow", "FILES", "the public keys that the other end may have",
     .list = &socket_settings.allow, .for_sockets = true},
    {"peer-timeout", "S", "how long to wait for a socket's other end",
     .number = &socket_settings.timeout, .for_sockets = true, .positive = true},
    {0},
};

const Option sender_options[] = {
    {"spool", "PATH", "a file or folder on disk to serve the output socket from",
     .text = &socket_settings.spool, .for_sockets = true},
    {"no-spool", NULL, "send a live stream with no spool, waiting for its reader",
     .flag = &socket_settings.no_spool, .for_sockets = true},
    {"sync-interval", "S", "how often the spool is forced to disk",
     .number = &socket_settings.sync_interval, .for_sockets = true, .initial = "1", .min = 0.01,
     .max = 3600},
    {"spool-size", "MB", "start a new spool file at this size",
     .number = &socket_settings.spool_size, .for_sockets = true, .positive = true},
    {"spool-age", "S", "start a new spool file at this age", .number = &socket_settings.spool_age,
     .for_sockets = true, .positive = true},
    {"spool-keep", "MB", "past this size, delete the oldest spool files that readers have received",
     .number = &socket_settings.spool_keep, .for_sockets = true, .positive = true},
    {"tap", "ENDPOINT", "offer a lossy copy of the output to monitors",
     .text = &socket_settings.tap, .for_sockets = true},
    {0},
};

bool socket_spool_rotates(void) {
    return !isnan(socket_settings.spool_size) || !isnan(socket_settings.spool_age);
}
