#include "stream/socket/sender.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "cli/report.h"
#include "stream/socket/queue.h"
#include "stream/socket/server.h"
#include "stream/socket/settings.h"
#include "stream/socket/spool.h"

#include <unistd.h>

enum { ERROR_WAIT_SECONDS = 3 }; /* how long a failed stage waits for a reader to tell */

typedef struct {
    Sender sender;
    Server *server;
    Queue *queue; /* one of these two */
    Spool *spool;
} SocketSender;

static bool tend(Sender *sender, Error *err) {
    Server *server = ((SocketSender *)sender)->server;
    server_clear_news(server);
    return server_check(server, err);
}

static bool await_news(SocketSender *self, Error *err) {
    bool ready;
    return link_wait(-1, BEAT_MS, &self->sender, &ready, err);
}

/* After Ctrl-C a reader that is there gets the rest, but an absent one is not waited for. */
static bool check_interrupt(SocketSender *self, Error *err) {
    return !interrupt_requested() || server_audience(self->server).connections > 0 ||
           FAIL(err, "interrupted while %s had no reader", server_endpoint(self->server)->name);
}

/* The next packet, once the reader's credit leaves room for it. */
static Packet *await_packet(SocketSender *self, size_t size, Error *err) {
    while (queue_unreleased(self->queue) >= WINDOW_BYTES) {
        if (!server_check(self->server, err) || !check_interrupt(self, err) ||
            !await_news(self, err)) {
            return NULL;
        }
    }
    return server_check(self->server, err) ? queue_prepare(self->queue, size_min(size, CHUNK_BYTES))
                                           : NULL;
}

static void send_packet(SocketSender *self, Packet *packet) {
    uint64_t position = packet->position;
    queue_add(self->queue, LANE_LOSSLESS, packet);
    server_announce(self->server, position);
}

/* Fills the packet from the front of `parts`, and returns what remains of them. */
static struct iovec *gather(Packet *packet, struct iovec *parts) {
    for (size_t done = 0; done < packet->size;) {
        size_t size = size_min(parts->iov_len, packet->size - done);
        if (size > 0) {
            memcpy(packet_body(packet) + done, parts->iov_base, size);
            *parts = (struct iovec){(char *)parts->iov_base + size, parts->iov_len - size};
            done += size;
        }
        parts += parts->iov_len == 0;
    }
    return parts;
}

static bool write_queued(Sender *sender, struct iovec *parts, size_t count, Error *err) {
    SocketSender *self = (SocketSender *)sender;
    for (size_t left = link_parts_size(parts, count); left > 0;) {
        Packet *packet = await_packet(self, left, err);
        if (!packet) {
            return false;
        }
        parts = gather(packet, parts);
        left -= packet->size;
        send_packet(self, packet);
    }
    return true;
}

static bool splice_queued(Sender *sender, Extent extent, size_t size, Error *err) {
    SocketSender *self = (SocketSender *)sender;
    while (size > 0) {
        Packet *packet = await_packet(self, size, err);
        if (!packet) {
            return false;
        }
        if (!extent_read(extent, packet_body(packet), packet->size, err)) {
            packet_release(packet);
            return false;
        }
        extent.offset += (off_t)packet->size;
        size -= packet->size;
        send_packet(self, packet);
    }
    return true;
}

static bool write_spooled(Sender *sender, struct iovec *parts, size_t count, Error *err) {
    SocketSender *self = (SocketSender *)sender;
    uint64_t position = spool_backlog(self->spool)->end;
    if (!spool_add(self->spool, parts, count, err)) {
        return false;
    }
    server_announce(self->server, position);
    return true;
}

static bool await_acknowledgement(SocketSender *self, Error *err) {
    while (!server_audience(self->server).acknowledged) {
        if (!server_check(self->server, err) || !check_interrupt(self, err) ||
            !await_news(self, err)) {
            return false;
        }
    }
    return true;
}

/* The stream is safe on disk, so giving up on readers is no failure. */
static bool await_spool_readers(SocketSender *self, Error *err) {
    const Endpoint *endpoint = server_endpoint(self->server);
    const char *path = spool_path(self->spool);
    bool said = !isatty(STDERR_FILENO);
    do {
        Audience audience = server_audience(self->server);
        if (audience.connections > 0) {
            continue;
        }
        if (audience.acknowledged) {
            return true;
        }
        double patience = audience.met ? endpoint->timeout : 0;
        if (audience.alone >= (interrupt_requested() ? patience : endpoint->first_timeout)) {
            WARN("no reader of %s took the whole stream, which is in %s", endpoint->name, path);
            return true;
        }
        if (!said) {
            report_line("waiting for a reader of %s; Ctrl-C leaves the stream in %s",
                        endpoint->name, path);
            said = true;
        }
    } while (await_news(self, err));
    return false;
}

static void await_error_delivery(SocketSender *self) {
    double patience = ERROR_WAIT_SECONDS;
    Error ignored;
    while (server_check(self->server, &ignored)) {
        Audience audience = server_audience(self->server);
        bool hopeless = audience.met || audience.alone > patience || interrupt_requested();
        if ((audience.connections == 0 && hopeless) || !await_news(self, &ignored)) {
            return;
        }
    }
}

static void free_sender(SocketSender *self) {
    if (self->server) {
        server_stop(self->server);
    }
    if (self->spool) {
        spool_free(self->spool);
    } else if (self->queue) {
        queue_free(self->queue);
    }
    free(self);
}

static bool close_sender(Sender *sender, bool complete, Error *err) {
    SocketSender *self = (SocketSender *)sender;
    server_end(self->server);
    bool ok = !self->spool || spool_sync(self->spool, err);
    if (!complete) {
        await_error_delivery(self);
    } else if (ok) {
        ok = self->spool ? await_spool_readers(self, err) : await_acknowledgement(self, err);
    }
    free_sender(self);
    return ok;
}

Sender *socket_sender_open(const char *address, const char *spool, Error *err) {
    Port *port = port_open(address, true, MAX_TEXT_BYTES, err);
    if (!port) {
        return NULL;
    }
    SocketSender *self = NEW(SocketSender, 1);
    if (!spool) {
        self->queue = queue_new(MESSAGE_OFFER_ONCE);
        self->server = server_start(port, queue_backlog(self->queue), err);
    } else if ((self->spool = spool_open(spool, socket_settings.sync_interval, err))) {
        self->server = server_start(port, spool_backlog(self->spool), err);
    } else {
        port_close(port);
    }
    if (!self->server) {
        free_sender(self);
        return NULL;
    }
    self->sender = (Sender){
        .write = spool ? write_spooled : write_queued,
        .splice = spool ? NULL : splice_queued,
        .watch = {.fd = server_news_fd(self->server), .events = POLLIN},
        .tend = tend,
        .close = close_sender,
    };
    return &self->sender;
}
