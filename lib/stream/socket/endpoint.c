#include "stream/socket/endpoint.h"

#include "base/memory.h"
#include "stream/socket/settings.h"

#include <arpa/inet.h>
#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { LOCAL_TIMEOUT = 2, REMOTE_TIMEOUT = 60, LOOPBACK_NETWORK = 127 };

/* Long messages are faster, but on a slow network the wait for one would pass for silence. */
enum { LOCAL_CHUNK = 1 << 20, REMOTE_CHUNK = 64 << 10 };

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix) {
    size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

static bool parse_ipc(Endpoint *endpoint, const char *path, Error *err) {
    /* To libzmq, @ starts an abstract name, which has no owner, and * a temporary one. */
    if (*path == '\0' || *path == '@' || *path == '*') {
        return FAIL_USAGE(err, "%s names no file; write ipc://PATH", endpoint->name);
    }
    const size_t limit = sizeof((struct sockaddr_un){0}).sun_path - 1;
    if (strlen(path) > limit) {
        return FAIL_USAGE(err, "%s: a socket's path has at most %zu bytes; use a relative one",
                          endpoint->name, limit);
    }
    endpoint->url = endpoint->name;
    endpoint->path = path;
    endpoint->local = true;
    return true;
}

/* No name is looked up, so nothing that DNS says can open a socket without keys. */
static bool is_loopback(const char *host) {
    struct in_addr address;
    return strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 &&
            ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == LOOPBACK_NETWORK);
}

static bool parse_tcp(Endpoint *endpoint, const char *place, Error *err) {
    const char *colon = strrchr(place, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *end != '\0' || colon == place) {
        return FAIL_USAGE(err, "%s is not tcp://HOST:PORT, with a port from 1 to %d",
                          endpoint->name, UINT16_MAX);
    }
    const char *host = intern_bytes(place, (size_t)(colon - place));
    if (strcmp(host, "localhost") == 0) {
        host = "127.0.0.1";
    }
    endpoint->url = intern_format("tcp://%s:%ld", host, port);
    endpoint->local = is_loopback(host);
    return true;
}

bool endpoint_parse_place(Endpoint *endpoint, Error *err) {
    const char *path = after(endpoint->name, "ipc://");
    const char *place = after(endpoint->name, "tcp://");
    if (!path && !place) {
        return FAIL_USAGE(err, "%s is neither tcp://HOST:PORT nor ipc://PATH", endpoint->name);
    }
    return path ? parse_ipc(endpoint, path, err) : parse_tcp(endpoint, place, err);
}

bool endpoint_resolve(const Endpoint *endpoint, int type, struct sockaddr_storage *address,
                      socklen_t *size, Error *err) {
    if (endpoint->path) {
        struct sockaddr_un file = {.sun_family = AF_UNIX};
        strncpy(file.sun_path, endpoint->path, sizeof file.sun_path - 1);
        memcpy(address, &file, *size = sizeof file);
        return true;
    }
    const char *place = after(endpoint->url, "tcp://");
    const char *colon = strrchr(place, ':');
    const size_t brackets = place[0] == '[' && colon[-1] == ']';
    const char *host = intern_bytes(place + brackets, (size_t)(colon - place) - 2 * brackets);
    struct addrinfo *found;
    const int failure =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = type}, &found);
    if (failure != 0) {
        return FAIL(err, "cannot find the host %s: %s", host, gai_strerror(failure));
    }
    memcpy(address, found->ai_addr, *size = found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

static bool parse_suffix(Endpoint *endpoint, const char *suffix, Names *allow, Error *err) {
    const char *path = after(suffix, "allow=");
    if (path) {
        names_add(allow, path);
    } else if (strcmp(suffix, "listen") == 0 || strcmp(suffix, "connect") == 0) {
        endpoint->listens = strcmp(suffix, "listen") == 0;
    } else {
        return FAIL_USAGE(err, "%s: \"%s\" is not listen, connect or allow=FILE", endpoint->name,
                          suffix);
    }
    return true;
}

/* An ipc socket is guarded by its file's mode, and takes no keys. */
static bool read_keys(Endpoint *endpoint, const Names *allow, Error *err) {
    const char *key = socket_settings.key;
    endpoint->secure = !endpoint->path && (!endpoint->local || key || allow->count > 0);
    if (!endpoint->secure) {
        return true;
    }
    if (!key || allow->count == 0) {
        return FAIL_USAGE(err,
                          "%s needs keys: run `frames --keygen here` here and `frames --keygen "
                          "there` there, swap the .pub files, then add `--key here.key --allow "
                          "there.pub` here and the reverse there",
                          endpoint->name);
    }
    if (!keyring_read(&endpoint->keyring, key, allow, err)) {
        return false;
    }
    if (!endpoint->listens && endpoint->keyring.allowed_count > 1) {
        return FAIL_USAGE(err, "several keys are allowed; say which is to answer: %s,allow=FILE",
                          endpoint->name);
    }
    return true;
}

bool endpoint_parse(Endpoint *endpoint, const char *address, bool listens, Error *err) {
    OWNED_BY(names_free) Names parts = {0};
    OWNED_BY(names_free) Names allow = {0};
    names_split(&parts, address, ',');
    *endpoint = (Endpoint){.name = parts.count > 0 ? parts.items[0] : "", .listens = listens};
    bool ok = endpoint_parse_place(endpoint, err);
    for (size_t i = 1; ok && i < parts.count; i++) {
        ok = parse_suffix(endpoint, parts.items[i], &allow, err);
    }
    if (!ok || !read_keys(endpoint, allow.count > 0 ? &allow : &socket_settings.allow, err)) {
        endpoint_free(endpoint);
        return false;
    }
    endpoint->chunk = endpoint->local ? LOCAL_CHUNK : REMOTE_CHUNK;
    if (isnan(socket_settings.timeout)) {
        endpoint->timeout = endpoint->local ? LOCAL_TIMEOUT : REMOTE_TIMEOUT;
        endpoint->first_timeout = INFINITY;
    } else {
        endpoint->timeout = endpoint->first_timeout = socket_settings.timeout;
    }
    return true;
}

bool endpoint_check_path_free(const char *path, Error *err) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        return true;
    }
    if (!S_ISSOCK(status.st_mode)) {
        return FAIL(err, "%s exists and is not a socket; choose another path", path);
    }
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, path, sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool stale = connect(fd, (const struct sockaddr *)&address, sizeof address) != 0 &&
                 errno == ECONNREFUSED;
    close(fd);
    return stale || FAIL(err, "cannot listen on ipc://%s: another program does", path);
}

void endpoint_free(Endpoint *endpoint) {
    keyring_free(&endpoint->keyring);
}
