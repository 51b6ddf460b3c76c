#include "stream/transport.h"

#include "stream/pipe.h"
#include "stream/socket/receiver.h"
#include "stream/socket/sender.h"
#include "stream/socket/settings.h"
#include "stream/socket/tap.h"

bool link_is_endpoint(const char *address) {
    return address && (strncmp(address, "tcp://", strlen("tcp://")) == 0 ||
                       strncmp(address, "ipc://", strlen("ipc://")) == 0);
}

static Sender *open_main(const char *address, bool live, Error *err) {
    const char *spool = socket_settings.spool;
    if (spool && (socket_settings.no_spool || !link_is_endpoint(address))) {
        error_set(err, ERROR_USAGE, "--spool goes with -o tcp://... or ipc://..., not %s",
                  socket_settings.no_spool ? "--no-spool" : "a file or a pipe");
        return NULL;
    }
    bool spools_unasked = live && !spool && !socket_settings.no_spool && link_is_endpoint(address);
    bool rotates = socket_spool_rotates();
    if (rotates ? !spool && !spools_unasked : !isnan(socket_settings.spool_keep)) {
        error_set(err, ERROR_USAGE, "%s",
                  rotates ? "--spool-size and --spool-age need a spool; give --spool and a socket"
                          : "--spool-keep deletes whole files; give --spool-size or --spool-age");
        return NULL;
    }
    if (!link_is_endpoint(address)) {
        return pipe_sender_open(address, live, err);
    }
    return socket_sender_open(address, spools_unasked ? "." : spool, err);
}

/* The tap is opened first, so that its failure leaves no spool or capture behind. */
Sender *sender_open(const char *address, bool live, Error *err) {
    if (!socket_settings.tap) {
        return open_main(address, live, err);
    }
    Tap *tap = tap_open(socket_settings.tap, err);
    Sender *main = tap ? open_main(address, live, err) : NULL;
    if (!main) {
        tap_free(tap);
        return NULL;
    }
    return tap_attach(tap, main);
}

Sender *sender_open_for_error(const char *address, Error *err) {
    return link_is_endpoint(address) ? socket_sender_open(address, NULL, err)
                                     : pipe_sender_open(address, false, err);
}

Receiver *receiver_open(const char *address, Error *err) {
    return (link_is_endpoint(address) ? socket_receiver_open : pipe_receiver_open)(address, err);
}
