#include "formats/live/listener.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "stream/socket/endpoint.h"

#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static bool listen_at(Listener *listener, const struct sockaddr *address, socklen_t size) {
    const int yes = 1;
    listener->fd = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return listener->fd >= 0 &&
           setsockopt(listener->fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
           bind(listener->fd, address, size) == 0 && listen(listener->fd, SOMAXCONN) == 0;
}

static bool listen_on_path(Listener *listener, const Endpoint *endpoint, Error *err) {
    if (!endpoint_check_path_free(endpoint->path, err)) {
        return false;
    }
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, endpoint->path, sizeof address.sun_path - 1);
    unlink(endpoint->path);
    const mode_t former = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    const bool listens = listen_at(listener, (const struct sockaddr *)&address, sizeof address);
    umask(former);
    if (listens) {
        listener->path = endpoint->path;
        interrupt_remember_file(listener->path);
    }
    return listens || FAIL_SYSTEM(err, "cannot listen on %s", endpoint->name);
}

static bool listen_on_port(Listener *listener, const Endpoint *endpoint, Error *err) {
    const char *place = endpoint->url + strlen("tcp://");
    const char *colon = strrchr(place, ':');
    const char *host = place[0] == '[' ? "::1" : intern_bytes(place, (size_t)(colon - place));
    const struct addrinfo wanted = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    const int failure = getaddrinfo(host, colon + 1, &wanted, &found);
    if (failure != 0) {
        return FAIL(err, "cannot listen on %s: %s", endpoint->name, gai_strerror(failure));
    }
    const bool listens = listen_at(listener, found->ai_addr, found->ai_addrlen) ||
                         FAIL_SYSTEM(err, "cannot listen on %s", endpoint->name);
    freeaddrinfo(found);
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
    return (endpoint.path != NULL ? listen_on_path : listen_on_port)(listener, &endpoint, err);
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
