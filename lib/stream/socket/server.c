#include "stream/socket/server.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/text.h"
#include "base/thread.h"
#include "cli/report.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CREDIT_BYTES = 16 << 20 };

typedef struct {
    Peer peer;
    bool reading;
    bool watching;
    bool ended;        /* to be forgotten */
    uint64_t received; /* the reader has confirmed everything before this position */
    uint64_t position; /* of the next byte to send */
    uint64_t limit;    /* a message may start before this position */
} Connection;

struct Server {
    Backlog *backlog;
    uint64_t identity;
    pthread_t thread;
    int work_wakeup;
    int news_wakeup;
    atomic_bool stopping;
    atomic_bool failed;
    Error failure;       /* written once, before `failed` is set */
    atomic_size_t count; /* of connections */

    /* Guards the rest. The main thread takes it only with signals held, because the handler of a
     * fatal one waits there for the server's thread to tell the readers. */
    pthread_mutex_t lock;
    Port *port;
    Connection *connections;
    size_t capacity;
    uint64_t first_reader;
    bool ended;
    const char *end_text;
    bool acknowledged;
    bool warned;
    bool hinted;
    double last_company;
    double last_beat;
};

static bool offered_once(const Server *server) {
    return server->backlog->offer == MESSAGE_OFFER_ONCE;
}

/* Trouble with a reader ends a stream that is offered once. It never stops a spool or a tap. */
static void give_up(Server *server, const Error *reason) {
    if (offered_once(server) && !server->failed) {
        server->failure = *reason;
        server->failed = true;
        wakeup_send(server->news_wakeup);
    }
}

static void send_to(Server *server, Connection *connection, Message message) {
    connection->ended |= !port_send(server->port, &connection->peer, message);
}

static void dismiss(Server *server, Connection *connection, const char *reason) {
    port_dismiss(server->port, &connection->peer, reason);
    connection->ended = true;
}

static void send_end(Server *server, Connection *connection) {
    send_to(server, connection,
            (Message){.kind = MESSAGE_END,
                      .position = server->backlog->end,
                      .body = server->end_text,
                      .size = size_min(strlen(server->end_text), MAX_TEXT_BYTES)});
}

static uint64_t calendar_microseconds(void) {
    return (uint64_t)(clock_calendar() * 1e6);
}

/* What a tap holds at its end is little, and goes out at once so that no monitor is waited for. */
static bool has_credit(const Server *server, const Connection *connection) {
    return connection->position < connection->limit ||
           (server->ended && server->backlog->offer == MESSAGE_OFFER_TAP);
}

static void feed(Server *server, Connection *connection) {
    Backlog *backlog = server->backlog;
    while (connection->reading && !connection->ended && connection->position < backlog->end &&
           has_credit(server, connection)) {
        Error err;
        Packet *packet = backlog->fetch(backlog, connection->position, &err);
        if (!packet) {
            dismiss(server, connection, err.text);
            return;
        }
        connection->position = packet->position + packet->size;
        connection->ended = !port_send_packet(server->port, &connection->peer, packet);
    }
}

static void on_join(Server *server, const Peer *peer) {
    RESERVE(server->connections, server->capacity, server->count + 1);
    Connection *connection = &server->connections[server->count++];
    *connection = (Connection){.peer = *peer};
    const char *text = server->backlog->description;
    send_to(server, connection,
            (Message){.kind = server->backlog->offer,
                      .position = calendar_microseconds(),
                      .number = server->identity,
                      .body = text,
                      .size = size_min(strlen(text), MAX_TEXT_BYTES)});
}

static void on_request(Server *server, Connection *connection, const Message *message) {
    connection->watching = message->kind == MESSAGE_WATCH;
    if (server->first_reader == 0 && !connection->watching) {
        server->first_reader = message->number;
    }
    if (offered_once(server) && connection->watching) {
        dismiss(server, connection, "it has no spool, so it cannot be watched; give it a --tap");
    } else if (offered_once(server) && message->number != server->first_reader) {
        dismiss(server, connection,
                "it already has a reader; for several, give the sender --spool or --tap");
    } else if (message->position > server->backlog->end) {
        dismiss(server, connection, "the stream is shorter than the position asked for");
    } else {
        connection->reading = true;
        connection->position = connection->limit = connection->received = message->position;
        if (server->ended) {
            send_end(server, connection);
        }
    }
}

static uint64_t received_by_all(const Server *server) {
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < server->count; i++) {
        const Connection *connection = &server->connections[i];
        if (connection->reading && !connection->watching && connection->received < least) {
            least = connection->received;
        }
    }
    return least;
}

static void on_credit(Server *server, Connection *connection, const Message *message) {
    if (!connection->reading || message->position > connection->position) {
        return;
    }
    uint64_t credit = message->number < MAX_CREDIT_BYTES ? message->number : MAX_CREDIT_BYTES;
    connection->limit = message->position + credit;
    connection->received = message->position;
    if (server->backlog->release && !connection->watching) {
        server->backlog->release(server->backlog, received_by_all(server));
        wakeup_send(server->news_wakeup);
    }
}

static void on_stop(Server *server, const Connection *connection, const Message *message) {
    const Endpoint *endpoint = port_endpoint(server->port);
    /* A listener hears from strangers; one that connects has only the peer that it chose. */
    if (connection->reading || !endpoint->listens) {
        Error reason;
        error_set(&reason, message->kind == MESSAGE_LEAVE ? ERROR_HANGUP : ERROR_DATA, "%s: %.*s",
                  endpoint->name, MESSAGE_TEXT(message));
        give_up(server, &reason);
    }
}

static Connection *find_connection(Server *server, const Peer *peer) {
    for (size_t i = 0; i < server->count; i++) {
        if (peer_equal(&server->connections[i].peer, peer)) {
            return &server->connections[i];
        }
    }
    return NULL;
}

static void on_message(Server *server, Connection *connection, const Message *message) {
    static const char misfit[] = "the two ends are not a sender and a reader of one version";
    switch (message->kind) {
    case MESSAGE_REQUEST:
    case MESSAGE_WATCH:
        on_request(server, connection, message);
        break;
    case MESSAGE_CREDIT:
        on_credit(server, connection, message);
        break;
    case MESSAGE_ACKNOWLEDGE:
        server->acknowledged |= connection->reading && !connection->watching &&
                                message->position == server->backlog->end;
        dismiss(server, connection, "");
        break;
    case MESSAGE_LEAVE:
    case MESSAGE_STOP:
        on_stop(server, connection, message);
        dismiss(server, connection, "");
        break;
    default:
        on_stop(server, connection, &(Message){.body = misfit, .size = strlen(misfit)});
        dismiss(server, connection, misfit);
    }
}

static void receive_all(Server *server) {
    Peer peer;
    Message message;
    while (port_receive(server->port, &peer, &message)) {
        Connection *connection = find_connection(server, &peer);
        if (connection) {
            on_message(server, connection, &message);
        } else if (message.kind == MESSAGE_JOIN) {
            on_join(server, &peer);
        }
    }
}

static void forget_ended(Server *server) {
    size_t kept = 0;
    for (size_t i = 0; i < server->count; i++) {
        if (!server->connections[i].ended) {
            server->connections[kept++] = server->connections[i];
        }
    }
    if (kept < server->count) {
        server->count = kept;
        wakeup_send(server->news_wakeup);
    }
}

static bool check_company(Server *server, double now, Error *err) {
    const Endpoint *endpoint = port_endpoint(server->port);
    double alone = now - server->last_company;
    if (server->first_reader == 0 && alone > HINT_SECONDS && offered_once(server) &&
        !server->hinted) {
        report_line("waiting for a reader of %s", endpoint->name);
        server->hinted = true;
    }
    if (server->first_reader == 0 && alone > endpoint->first_timeout) {
        return FAIL(err, "%s: no reader came within %g s", endpoint->name, endpoint->first_timeout);
    }
    if (server->first_reader != 0 && alone > endpoint->timeout) {
        return FAIL(err, "%s: the reader vanished before the end; --spool lets one be restarted",
                    endpoint->name);
    }
    return true;
}

static void beat(Server *server, double now) {
    server->last_beat = now;
    for (size_t i = 0; i < server->count; i++) {
        send_to(server, &server->connections[i],
                (Message){.kind = MESSAGE_BEAT, .position = calendar_microseconds()});
    }
    Error err;
    if (!port_check(server->port, &err)) {
        give_up(server, &err);
        if (!offered_once(server) && !server->warned) {
            WARN("%s", err.text);
            server->warned = true;
        }
    } else if (!server->acknowledged && !check_company(server, now, &err)) {
        give_up(server, &err);
    }
}

static size_t count_readers(const Server *server) {
    size_t readers = 0;
    for (size_t i = 0; i < server->count; i++) {
        readers += !server->connections[i].watching;
    }
    return readers;
}

static void tell_of_signal(Server *server, int number) {
    Error reason;
    error_set(&reason, ERROR_DATA, "the sender was stopped by SIG%s; %s", sigabbrev_np(number),
              server->backlog->description);
    for (size_t i = 0; i < server->count; i++) {
        dismiss(server, &server->connections[i], reason.text);
    }
}

/* Messages are read before connections are forgotten, so that a reader's last word counts. */
static void serve(Server *server) {
    double now = clock_seconds();
    if (interrupt_fatal_signal() != 0 && server->backlog->offer == MESSAGE_OFFER_SPOOL) {
        tell_of_signal(server, interrupt_fatal_signal());
    }
    if (count_readers(server) > 0) {
        server->last_company = now;
    }
    if (now - server->last_beat >= BEAT_MS / 1000.0) {
        beat(server, now);
    }
    do {
        receive_all(server);
        forget_ended(server);
        for (size_t i = 0; i < server->count; i++) {
            feed(server, &server->connections[i]);
        }
    } while (port_pending(server->port));
}

static void *keep_serving(void *context) {
    Server *server = context;
    struct pollfd fds[] = {{server->work_wakeup, POLLIN, 0}, {port_fd(server->port), POLLIN, 0}};
    for (bool last = false; !last;) {
        last = server->stopping;
        pthread_mutex_lock(&server->lock);
        serve(server);
        pthread_mutex_unlock(&server->lock);
        if (!last && poll(fds, COUNT_OF(fds), BEAT_MS) > 0 && fds[0].revents) {
            wakeup_clear(server->work_wakeup);
        }
    }
    return NULL;
}

static void server_free(Server *server) {
    port_close(server->port);
    close(server->work_wakeup);
    close(server->news_wakeup);
    pthread_mutex_destroy(&server->lock);
    free(server->connections);
    free(server);
}

Server *server_start(Port *port, Backlog *backlog, Error *err) {
    Server *server = NEW(Server, 1);
    server->port = port;
    server->backlog = backlog;
    server->identity = identity_new();
    server->last_company = clock_seconds();
    server->work_wakeup = server->news_wakeup = -1;
    pthread_mutex_init(&server->lock, NULL);
    if (!wakeup_open(&server->work_wakeup, err) || !wakeup_open(&server->news_wakeup, err) ||
        !thread_start(&server->thread, keep_serving, server, err)) {
        server_free(server);
        return NULL;
    }
    if (backlog->offer == MESSAGE_OFFER_SPOOL) {
        interrupt_wake_before_exit(server->work_wakeup);
    }
    return server;
}

void server_stop(Server *server) {
    interrupt_wake_before_exit(-1);
    server->stopping = true;
    wakeup_send(server->work_wakeup);
    pthread_join(server->thread, NULL);
    server_free(server);
}

const Endpoint *server_endpoint(const Server *server) {
    return port_endpoint(server->port);
}

void server_wake(Server *server) {
    if (server->count > 0) {
        wakeup_send(server->work_wakeup);
    }
}

static bool feed_directly(Server *server, uint64_t former_end) {
    if (pthread_mutex_trylock(&server->lock) != 0) {
        return false;
    }
    for (size_t i = 0; i < server->count; i++) {
        if (server->connections[i].position >= former_end) {
            feed(server, &server->connections[i]);
        }
    }
    /* A send can swallow the signal for a message that has come in. */
    bool done = !port_pending(server->port);
    pthread_mutex_unlock(&server->lock);
    return done;
}

void server_announce(Server *server, uint64_t former_end) {
    const sigset_t signals = signals_hold();
    if (!feed_directly(server, former_end)) {
        server_wake(server);
    }
    signals_release(&signals);
}

void server_end(Server *server, const char *failure) {
    const sigset_t signals = signals_hold();
    pthread_mutex_lock(&server->lock);
    server->end_text = intern(failure);
    server->ended = true;
    for (size_t i = 0; i < server->count; i++) {
        if (server->connections[i].reading) {
            send_end(server, &server->connections[i]);
        }
    }
    pthread_mutex_unlock(&server->lock);
    signals_release(&signals);
    wakeup_send(server->work_wakeup);
}

int server_news_fd(const Server *server) {
    return server->news_wakeup;
}

void server_clear_news(Server *server) {
    wakeup_clear(server->news_wakeup);
}

bool server_check(const Server *server, Error *err) {
    if (server->failed) {
        *err = server->failure;
        return false;
    }
    return true;
}

Audience server_audience(Server *server) {
    const sigset_t signals = signals_hold();
    pthread_mutex_lock(&server->lock);
    const size_t readers = count_readers(server);
    Audience audience = {.connections = server->count,
                         .readers = readers,
                         .met = server->first_reader != 0,
                         .acknowledged = server->acknowledged,
                         .alone = readers > 0 ? 0 : clock_seconds() - server->last_company};
    pthread_mutex_unlock(&server->lock);
    signals_release(&signals);
    return audience;
}
