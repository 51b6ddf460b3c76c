#include "stream/socket/sender.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "cli/report.h"
#include "stream/socket/queue.h"
#include "stream/socket/server.h"
#include "stream/socket/settings.h"
#include "stream/socket/spool.h"
#include "stream/wait.h"

#include <unistd.h>

enum {
    ERROR_WAIT_SECONDS = 3, /* how long a failed stage waits for a reader to tell */
    FRAME_HEAD_BYTES = 256, /* ample for what precedes a block's samples */
};

typedef struct {
    Sender sender;
    Server *server;
    Spool *spool;

    /* Without a spool. */
    Queue *queue;
    Packet *packet; /* being filled; may be NULL */
    size_t filled;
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
    return !interrupt_requested() || server_audience(self->server).readers > 0 ||
           FAIL(err, "interrupted while %s had no reader", server_endpoint(self->server)->name);
}

static void flush_queued(Sender *sender) {
    SocketSender *self = (SocketSender *)sender;
    if (self->filled > 0) {
        uint64_t position = self->packet->position;
        queue_add(self->queue, QUEUE_LOSSLESS, packet_trim(self->packet, self->filled));
        self->packet = NULL;
        self->filled = 0;
        server_announce(self->server, position);
    }
}

/* Where the next bytes go, once the reader's credit allows them. Cuts `size` to what fits there. */
static char *await_room(SocketSender *self, size_t *size, Error *err) {
    if (self->packet && self->filled == self->packet->size) {
        flush_queued(&self->sender);
    }
    while (!self->packet) {
        if (!server_check(self->server, err)) {
            return NULL;
        }
        if (queue_unreleased(self->queue) < window_bytes(server_endpoint(self->server)->local)) {
            self->packet = queue_prepare(self->queue, server_endpoint(self->server)->chunk);
        } else if (!check_interrupt(self, err) || !await_news(self, err)) {
            return NULL;
        }
    }
    *size = size_min(*size, self->packet->size - self->filled);
    return packet_body(self->packet) + self->filled;
}

/* A reader need not copy a message of whole frames. A write mostly ends one, and the next is mostly
 * as long, so the packet leaves if it has no room for that. */
static void end_write(SocketSender *self, size_t size) {
    if (self->packet && self->packet->size - self->filled < size + FRAME_HEAD_BYTES) {
        flush_queued(&self->sender);
    }
}

static bool write_queued(Sender *sender, struct iovec *parts, size_t count, Error *err) {
    SocketSender *self = (SocketSender *)sender;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        for (size_t done = 0; done < part->iov_len;) {
            size_t size = part->iov_len - done;
            char *room = await_room(self, &size, err);
            if (!room) {
                return false;
            }
            memcpy(room, (const char *)part->iov_base + done, size);
            self->filled += size;
            done += size;
        }
    }
    end_write(self, link_parts_size(parts, count));
    return true;
}

static bool splice_queued(Sender *sender, Extent extent, size_t total, Error *err) {
    SocketSender *self = (SocketSender *)sender;
    for (size_t done = 0; done < total;) {
        size_t size = total - done;
        char *room = await_room(self, &size, err);
        if (!room || !extent_read(extent, room, size, err)) {
            return false;
        }
        self->filled += size;
        extent.offset += (off_t)size;
        done += size;
    }
    end_write(self, total);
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
    double hint_time = isatty(STDERR_FILENO) ? clock_seconds() + HINT_SECONDS : INFINITY;
    do {
        Audience audience = server_audience(self->server);
        double patience = audience.met ? endpoint->timeout : 0;
        if (audience.readers == 0 && audience.acknowledged) {
            return true;
        }
        if (audience.readers == 0 &&
            audience.alone >= (interrupt_requested() ? patience : endpoint->first_timeout)) {
            WARN("no reader of %s took the whole stream, which is in %s", endpoint->name, path);
            return true;
        }
        if (clock_seconds() > hint_time) {
            report_line("waiting for readers of %s; the whole stream is in %s", endpoint->name,
                        path);
            hint_time = INFINITY;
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
        if ((audience.readers == 0 && hopeless) || !await_news(self, &ignored)) {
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
    if (self->packet) {
        packet_release(self->packet);
    }
    free(self);
}

static bool close_sender(Sender *sender, bool complete, Error *err) {
    SocketSender *self = (SocketSender *)sender;
    flush_queued(sender);
    server_end(self->server, complete ? "" : err->text);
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
    } else {
        size_t chunk = port_endpoint(port)->chunk;
        self->spool = spool_open(spool, &self->sender, chunk, err);
        if (self->spool) {
            self->server = server_start(port, spool_backlog(self->spool), err);
        } else {
            port_close(port);
        }
    }
    if (!self->server) {
        free_sender(self);
        return NULL;
    }
    self->sender = (Sender){
        .write = spool ? write_spooled : write_queued,
        .splice = spool ? NULL : splice_queued,
        .flush = spool ? NULL : flush_queued,
        .watch = {.fd = server_news_fd(self->server), .events = POLLIN},
        .tend = tend,
        .close = close_sender,
        .spool = self->spool,
    };
    return &self->sender;
}
