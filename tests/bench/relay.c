/* relay FROM TO BYTES: the least that a stage can do, as a floor for the benchmarks.
 *
 * Passes on messages of BYTES. FROM is a ZeroMQ endpoint or "-" for standard input. TO is one of
 * those, or "lines" to print a line for each message, or a port of 127.0.0.1 to send that line to
 * as a datagram, or "nowhere". An empty message is the end. */
#include <ctype.h>
#include <err.h>
#include <malloc.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zmq.h>

enum { QUEUE_BYTES = 4 << 20 };

static void *open_socket(void *context, const char *address, int type, size_t size) {
    if (!strstr(address, "://")) {
        return NULL;
    }
    void *socket = zmq_socket(context, type);
    /* A short queue stays in the cache, and is faster than the default of 1000 messages. */
    int limit = (int)(QUEUE_BYTES / size);
    int retry_ms = 10;
    zmq_setsockopt(socket, type == ZMQ_PUSH ? ZMQ_SNDHWM : ZMQ_RCVHWM, &limit, sizeof limit);
    zmq_setsockopt(socket, ZMQ_RECONNECT_IVL, &retry_ms, sizeof retry_ms);
    if ((type == ZMQ_PUSH ? zmq_bind : zmq_connect)(socket, address) != 0) {
        err(EXIT_FAILURE, "%s", address);
    }
    return socket;
}

/* A part of a message at the end of standard input is dropped. */
static bool take(void *from, zmq_msg_t *message, size_t size) {
    if (from) {
        zmq_msg_init(message);
        return zmq_msg_recv(message, from, 0) > 0;
    }
    zmq_msg_init_size(message, size);
    for (size_t done = 0; done < size;) {
        ssize_t got = read(STDIN_FILENO, (char *)zmq_msg_data(message) + done, size - done);
        if (got <= 0) {
            return false;
        }
        done += (size_t)got;
    }
    return true;
}

static bool send_line(const char *port) {
    static int fd = -1;
    fd = fd < 0 ? socket(AF_INET, SOCK_DGRAM, 0) : fd;
    const struct sockaddr_in address = {
        AF_INET, htons((uint16_t)strtoul(port, NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    return sendto(fd, "\n", 1, 0, (const struct sockaddr *)&address, sizeof address) > 0;
}

static bool give(void *to, const char *address, zmq_msg_t *message) {
    if (to) {
        return zmq_msg_send(message, to, 0) > 0;
    }
    if (isdigit((unsigned char)*address)) {
        return send_line(address);
    }
    if (strcmp(address, "lines") == 0) {
        return write(STDOUT_FILENO, "\n", 1) > 0;
    }
    return strcmp(address, "nowhere") == 0 ||
           write(STDOUT_FILENO, zmq_msg_data(message), zmq_msg_size(message)) > 0;
}

int main(int argc, char **argv) {
    size_t size = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
    if (size == 0) {
        errx(2, "usage: relay FROM TO BYTES");
    }
    /* As in peck, freed messages are reused and not handed back to the kernel. */
    mallopt(M_MMAP_THRESHOLD, QUEUE_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * QUEUE_BYTES);
    void *context = zmq_ctx_new();
    void *from = open_socket(context, argv[1], ZMQ_PULL, size);
    void *to = open_socket(context, argv[2], ZMQ_PUSH, size);
    for (bool more = true; more;) {
        zmq_msg_t message;
        more = take(from, &message, size) && give(to, argv[2], &message);
        zmq_msg_close(&message);
    }
    if (to) {
        zmq_send(to, "", 0, 0);
    }
    zmq_close(from);
    zmq_close(to);
    return zmq_ctx_term(context) != 0;
}
