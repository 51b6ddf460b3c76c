#include "formats/live/listener.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "stream/socket/endpoint.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static bool listen_at(Listener *listener, const Endpoint *endpoint, Error *err) {
    struct sockaddr_storage address;
    socklen_t size;
    if (!endpoint_resolve(endpoint, SOCK_STREAM, &address, &size, err)) {
        return false;
    }
    const int yes = 1;
    listener->fd = socket(address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return (listener->fd >= 0 &&
            setsockopt(listener->fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
            bind(listener->fd, (const struct sockaddr *)&address, size) == 0 &&
            listen(listener->fd, SOMAXCONN) == 0) ||
           FAIL_SYSTEM(err, "cannot listen on %s", endpoint->name);
}

static bool listen_on_path(Listener *listener, const Endpoint *endpoint, Error *err) {
    if (!endpoint_check_path_free(endpoint->path, err)) {
        return false;
    }
    unlink(endpoint->path);
    const mode_t former = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    const bool listens = listen_at(listener, endpoint, err);
    umask(former);
    if (listens) {
        listener->path = endpoint->path;
        interrupt_remember_file(listener->path);
    }
    return listens;
}

bool listener_open(Listener *listener, const char *address, Error *err) {
    *listener = (Listener){.fd = -1};
    Endpoint endpoint = {.name = intern(address)};
    if (!endpoint_parse_place(&endpoint, err)) {
        return false;
    }
    if (!endpoint.local) {
        return FAIL_USAGE(err,
                          "%s has no keys, so it listens only on localhost; run acquire beside the "
                          "task, and send its stream on as peck-sockets(7) says",
                          address);
    }
    return (endpoint.path != NULL ? listen_on_path : listen_at)(listener, &endpoint, err);
}

void listener_close(Listener *listener) {
    if (listener->path != NULL) {
        interrupt_forget_file(listener->path);
        unlink(listener->path);
    }
    if (listener->fd >= 0) {
        close(listener->fd);
    }
    *listener = (Listener){.fd = -1};
}
