/* JSON lines from task programs that connect: json+tcp://localhost:PORT or json+ipc://PATH. */
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"
#include "cli/report.h"
#include "formats/json/rows.h"
#include "formats/live/address.h"
#include "formats/live/listener.h"
#include "formats/wait.h"
#include "stream/transport.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_CLIENTS = 64, READ_BYTES = 64 << 10 };

typedef struct {
    bool connected;
    int fd;
    bool known; /* it has sent a row, and so is no stranger to the protocol */
    Buffer unread;
} Client;

/* What one read has brought. */
typedef struct {
    Client *client; /* NULL once all of its whole lines have been taken */
    size_t used;    /* of its unread bytes */
    bool last;      /* it has hung up */
} Turn;

typedef struct {
    Reader reader;
    JsonRows rows;
    Listener listener;
    int watched; /* epoll, over the listener and the clients */
    Client clients[MOST_CLIENTS];
    Turn turn;
    size_t gaps_due; /* the first tables of the catalogue that are still to have one */
    double stops_at; /* by clock_seconds; 0 until Ctrl-C */
} JsonSocket;

static bool watch(const JsonSocket *self, int fd, Client *client) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = client};
    return epoll_ctl(self->watched, EPOLL_CTL_ADD, fd, &event) == 0;
}

static void dismiss(Client *client) {
    if (client->connected) {
        close(client->fd);
    }
    buffer_free(&client->unread);
    *client = (Client){0};
}

static bool admit(JsonSocket *self, Error *err) {
    const int fd = accept4(self->listener.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
        return errno == EAGAIN || errno == ECONNABORTED ||
               FAIL_SYSTEM(err, "%s cannot take a connection", self->reader.name);
    }
    for (Client *client = self->clients; client < self->clients + MOST_CLIENTS; client++) {
        if (!client->connected && watch(self, fd, client)) {
            *client = (Client){.connected = true, .fd = fd};
            return true;
        }
    }
    WARN("%s: a program is turned away, since %d are connected", self->reader.name, MOST_CLIENTS);
    close(fd);
    return true;
}

/* A task must not lose its connection, or the rest of its session, to one bad line. */
static void take_line(JsonSocket *self, Client *client, const char *line, size_t size) {
    Error fault;
    if (size <= MAX_LABEL_BYTES ? json_rows_add(&self->rows, line, size, &fault)
                                : FAIL(&fault, "it is over %d MiB", MAX_LABEL_BYTES >> 20)) {
        client->known = true;
    } else if (client->known) {
        WARN("%s: a line is left out: %s", self->reader.name, fault.text);
        self->gaps_due = self->reader.catalogue.count;
    } else {
        WARN("%s: a program is turned away for its first line: %s", self->reader.name, fault.text);
        dismiss(client);
    }
}

static void hear(JsonSocket *self, Client *client) {
    Buffer *unread = &client->unread;
    const ssize_t got = read(client->fd, buffer_room(unread, READ_BYTES), READ_BYTES);
    if (got < 0 && (errno == EAGAIN || errno == EINTR)) {
        return;
    }
    unread->size += got > 0 ? (size_t)got : 0;
    self->turn = (Turn){.client = client, .last = got <= 0};
}

/* Takes the lines that were last heard, until rows are due or the turn is over. */
static void take_turn(JsonSocket *self) {
    Turn *turn = &self->turn;
    Client *client = turn->client;
    Buffer *unread = &client->unread;
    while (client->connected) {
        if (json_rows_are_due(&self->rows)) {
            return;
        }
        const char *line = unread->bytes + turn->used;
        const size_t left = unread->size - turn->used;
        const char *end = memchr(line, '\n', left);
        if (end == NULL && !turn->last && left <= MAX_LABEL_BYTES) {
            memmove(unread->bytes, line, left);
            unread->size = left;
            break;
        }
        const size_t size = end != NULL ? (size_t)(end + 1 - line) : left;
        if (size > 0) {
            take_line(self, client, line, size);
        }
        turn->used += size;
        if (end == NULL && turn->last) {
            dismiss(client);
        }
    }
    turn->client = NULL;
}

/* After Ctrl-C, which a task may share, what comes within a moment is still taken. */
static bool listen_once(JsonSocket *self, bool *ended, Error *err) {
    static const double grace_seconds = 0.25;
    if (interrupt_requested() && self->stops_at == 0) {
        self->stops_at = clock_seconds() + grace_seconds;
    }
    *ended = self->stops_at > 0 && clock_seconds() > self->stops_at;
    struct epoll_event event;
    if (epoll_wait(self->watched, &event, 1, 0) <= 0) {
        bool ready;
        return *ended ||
               live_wait(self->reader.options.outlet, self->watched, WAIT_MS, &ready, err);
    }
    *ended = *ended && clock_seconds() > self->stops_at + 1;
    if (event.data.ptr == NULL) {
        return admit(self, err);
    }
    hear(self, event.data.ptr);
    return true;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    JsonSocket *self = (JsonSocket *)reader;
    for (bool ended = false; !json_rows_next(&self->rows, frame);) {
        if (self->gaps_due > 0) {
            *frame = stream_frame(reader->catalogue.streams[--self->gaps_due], FRAME_GAP);
            frame->text = "lost line";
            return true;
        }
        if (self->turn.client != NULL) {
            take_turn(self);
        } else if (ended) {
            *frame = (Frame){.kind = FRAME_CLOSE};
            return true;
        } else if (!listen_once(self, &ended, err)) {
            return false;
        }
    }
    return true;
}

static void release(Reader *reader) {
    JsonSocket *self = (JsonSocket *)reader;
    for (size_t i = 0; i < MOST_CLIENTS; i++) {
        dismiss(&self->clients[i]);
    }
    listener_close(&self->listener);
    close(self->watched);
    json_rows_free(&self->rows);
}

static bool open_socket(Reader *reader, const char *address, Error *err) {
    JsonSocket *self = (JsonSocket *)reader;
    reader->next = next;
    reader->release = release;
    reader->opening = (Opening){.main = intern("trials"), .live = true};
    json_rows_start(&self->rows, reader);
    self->watched = epoll_create1(EPOLL_CLOEXEC);
    return listener_open(&self->listener, address_after(address, JSON_SCHEME), err) &&
           (watch(self, self->listener.fd, NULL) || FAIL_SYSTEM(err, "cannot watch %s", address));
}

static bool claims(const char *address) {
    return link_is_endpoint(address_after(address, JSON_SCHEME));
}

const Format json_socket_format = {
    .name = "json+tcp://",
    .claims = claims,
    .size = sizeof(JsonSocket),
    .open = open_socket,
};
