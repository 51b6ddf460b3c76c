#include "trigger/target.h"

#include "base/text.h"
#include "stream/socket/endpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <termios.h>
#include <unistd.h>

enum { CONNECT_MS = 20, SCHEME_SIZE = sizeof "tcp://" - 1 };

static bool has_scheme(const char *name, const char *scheme) {
    return strncmp(name, scheme, SCHEME_SIZE) == 0;
}

static bool look_up(MessageTarget *target, Error *err) {
    const char *place = target->name + SCHEME_SIZE;
    Endpoint endpoint = {.name =
                             intern_format("tcp://%s%s", *place == ':' ? "localhost" : "", place)};
    if (!endpoint_parse_place(&endpoint, err)) {
        return FAIL_USAGE(err, "--to %s: write %.*s:PORT, or a host before the colon", target->name,
                          SCHEME_SIZE, target->name);
    }
    const int type = target->kind == TARGET_DATAGRAM ? SOCK_DGRAM : SOCK_STREAM;
    return endpoint_resolve(&endpoint, type, &target->address, &target->address_size, err);
}

static bool name_socket_file(MessageTarget *target, Error *err) {
    Endpoint endpoint = {.name = target->name};
    return endpoint_parse_place(&endpoint, err) &&
           endpoint_resolve(&endpoint, SOCK_STREAM, &target->address, &target->address_size, err);
}

bool message_target_parse(MessageTarget *target, const char *name, int64_t baud, Error *err) {
    *target = (MessageTarget){TARGET_STREAM, name, .fd = -1, .baud = baud};
    if (has_scheme(name, "udp://") || has_scheme(name, "tcp://")) {
        target->kind = has_scheme(name, "udp://") ? TARGET_DATAGRAM : TARGET_STREAM;
        return look_up(target, err);
    }
    if (has_scheme(name, "ipc://")) {
        return name_socket_file(target, err);
    }
    target->kind = TARGET_SERIAL;
    struct stat status;
    if (stat(name, &status) != 0 || !S_ISCHR(status.st_mode)) {
        return FAIL_USAGE(err, "--to %s is no serial device, nor udp://, tcp:// or ipc://", name);
    }
    return cfsetspeed(&(struct termios){0}, (speed_t)baud) == 0 ||
           FAIL_USAGE(err, "--baud %jd is not a standard speed, such as 9600", (intmax_t)baud);
}

static void disconnect(MessageTarget *target) {
    if (target->fd >= 0) {
        close(target->fd);
    }
    target->fd = -1;
}

static bool open_serial(MessageTarget *target) {
    struct termios settings;
    target->fd = open(target->name, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (target->fd < 0 || tcgetattr(target->fd, &settings) != 0) {
        return false;
    }
    cfmakeraw(&settings);
    settings.c_cflag |= CLOCAL;
    return cfsetspeed(&settings, (speed_t)target->baud) == 0 &&
           tcsetattr(target->fd, TCSANOW, &settings) == 0;
}

static bool await_connection(int fd) {
    int failure = ETIMEDOUT;
    if (poll(&(struct pollfd){fd, POLLOUT, 0}, 1, CONNECT_MS) > 0) {
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    }
    errno = failure;
    return failure == 0;
}

/* A datagram socket stays unconnected: a connected one drops the message after a refused one. */
static bool open_socket(MessageTarget *target) {
    const int type = target->kind == TARGET_DATAGRAM ? SOCK_DGRAM : SOCK_STREAM;
    target->fd = socket(target->address.ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (target->fd < 0 || type == SOCK_DGRAM) {
        return target->fd >= 0;
    }
    if (target->address.ss_family != AF_UNIX) {
        setsockopt(target->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    return connect(target->fd, (const struct sockaddr *)&target->address, target->address_size) ==
               0 ||
           (errno == EINPROGRESS && await_connection(target->fd));
}

static bool give_up(MessageTarget *target, Error *err) {
    error_set_system(err, "cannot send to %s", target->name);
    disconnect(target);
    return false;
}

bool message_target_connect(MessageTarget *target, Error *err) {
    return target->fd >= 0 || (target->kind == TARGET_SERIAL ? open_serial : open_socket)(target) ||
           give_up(target, err);
}

bool message_target_send(MessageTarget *target, const char *line, size_t size, Error *err) {
    /* The first write to a task that has left would succeed, and be lost. */
    if (target->kind != TARGET_DATAGRAM &&
        poll(&(struct pollfd){target->fd, POLLRDHUP, 0}, 1, 0) > 0) {
        disconnect(target);
    }
    if (!message_target_connect(target, err)) {
        return false;
    }
    errno = EAGAIN;
    const ssize_t sent =
        target->kind == TARGET_DATAGRAM
            ? sendto(target->fd, line, size, 0, (const struct sockaddr *)&target->address,
                     target->address_size)
            : write(target->fd, line, size);
    return sent == (ssize_t)size || give_up(target, err);
}

void message_target_close(MessageTarget *target) {
    if (target->kind != TARGET_CLOSED) {
        disconnect(target);
    }
}
