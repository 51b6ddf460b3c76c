#include "stream/socket/receiver.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "cli/report.h"
#include "stream/clock_offset.h"
#include "stream/socket/port.h"
#include "stream/socket/settings.h"
#include "stream/socket/tap_resync.h"
#include "stream/wait.h"

#include <stdio.h>

enum {
    MONITOR_WINDOW_BYTES = 1 << 20,
    GRACE_SECONDS = 1,    /* for a sender that shares our Ctrl-C to close its stream */
    FAREWELL_SECONDS = 2, /* to hear that our last word has arrived */
    LAPSE_SECONDS = 2,    /* between beats, which shows that we have not been listening */
    REPEAT_SECONDS = 10,  /* to acknowledge again, should the network fail at the very end */
};

typedef struct {
    Receiver receiver;
    Port *port;
    const Endpoint *endpoint;
    uint64_t identity;

    /* The sender, known from its first offer. */
    MessageKind offer;
    char description[MAX_TEXT_BYTES + 1];
    Peer peer;
    bool connected;
    bool ends;
    uint64_t length; /* when it `ends` */
    Error failure;   /* why it ends, if the sender has failed */
    ClockOffset offset;

    uint64_t position; /* of the next byte to receive */
    uint64_t credited; /* the position last reported */
    const char *unread;
    size_t unread_size;
    TapResync resync;

    double last_company;
    double last_beat;
    double last_heard; /* anything from the sender */
    double last_data;
    bool silent;           /* which has been reported */
    double interrupted_at; /* zero until then */
    bool left_early;
    bool warned;
} SocketReceiver;

static void send_to_sender(SocketReceiver *self, Message message) {
    message.position = self->position;
    self->connected = port_send(self->port, &self->peer, message);
    if (self->connected) {
        self->last_company = clock_seconds();
    }
}

/* A monitor takes less, because what waits for it only grows stale. */
static uint64_t window_of(const SocketReceiver *self) {
    if (self->offer == MESSAGE_OFFER_TAP) {
        return MONITOR_WINDOW_BYTES;
    }
    return window_bytes(self->endpoint->local);
}

static void send_credit(SocketReceiver *self) {
    self->credited = self->position;
    send_to_sender(self, (Message){.kind = MESSAGE_CREDIT, .number = window_of(self)});
}

/* A listener hears from strangers, and turns them away. One that connects has chosen its peer. */
static bool on_stranger(SocketReceiver *self, const Peer *peer, const char *trouble,
                        const char *answer, Error *err) {
    if (self->endpoint->listens) {
        port_dismiss(self->port, peer, answer);
        return true;
    }
    self->connected = false;
    return FAIL(err, "%s: %s%s%s", self->receiver.name, trouble, *self->description ? "; " : "",
                self->description);
}

/* An ipc socket is on this machine, but a loopback address may be a tunnel to another. */
static void compare_clocks(SocketReceiver *self, const Message *message) {
    if (!self->endpoint->path && message->position > 0) {
        self->receiver.clock_offset =
            clock_offset_add(&self->offset, (double)message->position / 1e6, clock_calendar());
    }
}

static bool on_offer(SocketReceiver *self, const Peer *peer, const Message *message, Error *err) {
    if (self->receiver.stream_id != 0 && message->number != self->receiver.stream_id) {
        return on_stranger(self, peer, "the sender stopped before the end, and another has begun",
                           "it is already reading another stream", err);
    }
    if (self->receiver.stream_id != 0 && self->warned && !socket_settings.watches) {
        report_line("%s: the sender is back", self->receiver.name);
    }
    self->warned = false;
    self->receiver.stream_id = message->number;
    self->offer = message->kind;
    snprintf(self->description, sizeof self->description, "%.*s", MESSAGE_TEXT(message));
    self->peer = *peer;
    self->last_heard = self->last_data = clock_seconds();
    compare_clocks(self, message);
    const MessageKind request = socket_settings.watches ? MESSAGE_WATCH : MESSAGE_REQUEST;
    send_to_sender(self, (Message){.kind = request, .number = self->identity});
    send_credit(self);
    return true;
}

static bool on_data(SocketReceiver *self, const Message *message, Error *err) {
    self->last_heard = self->last_data = clock_seconds();
    self->unread = message->body;
    self->unread_size = message->size;
    if (self->offer == MESSAGE_OFFER_TAP) {
        if (!resync_take(&self->resync, message->body, message->size, err)) {
            return FAIL_WITHIN(err, "%s", self->receiver.name);
        }
        self->unread = self->resync.output.bytes;
        self->unread_size = self->resync.output.size;
    } else if (message->position != self->position && self->position == 0) {
        WARN("%s: the start of its spool has been deleted, so the stream begins later",
             self->receiver.name);
    } else if (message->position != self->position) {
        return FAIL(err, "%s: bytes are lost, or were deleted from the spool", self->receiver.name);
    }
    self->position = message->position + message->size;
    if (self->position - self->credited >= window_of(self) / 4) {
        send_credit(self);
    }
    return true;
}

static bool on_message(SocketReceiver *self, const Peer *peer, const Message *message, Error *err) {
    bool current = self->receiver.stream_id != 0 && peer_equal(peer, &self->peer);
    switch (message->kind) {
    case MESSAGE_OFFER_ONCE:
    case MESSAGE_OFFER_SPOOL:
    case MESSAGE_OFFER_TAP:
        return on_offer(self, peer, message, err);
    case MESSAGE_DATA:
        return !current || on_data(self, message, err);
    case MESSAGE_END:
        if (current) {
            self->ends = true;
            self->length = message->position;
            error_set(&self->failure, message->size > 0 ? ERROR_DATA : ERROR_NONE,
                      "%s is truncated: %.*s; %s", self->receiver.name, MESSAGE_TEXT(message),
                      self->description);
        }
        return true;
    case MESSAGE_STOP:
        self->connected &= !current;
        return !current || FAIL(err, "%s: %.*s", self->receiver.name, MESSAGE_TEXT(message));
    case MESSAGE_BEAT:
        if (current) {
            self->last_heard = clock_seconds();
            compare_clocks(self, message);
        }
        return true;
    case MESSAGE_JOIN:
        return true;
    default:
        return on_stranger(self, peer, "that end is not a peck sender of this version",
                           "that end is a peck reader of another version", err);
    }
}

static bool check_first_sender(SocketReceiver *self, double alone, Error *err) {
    const Endpoint *endpoint = self->endpoint;
    if (alone > HINT_SECONDS && !self->warned && !socket_settings.watches) {
        report_line("waiting for a sender at %s", endpoint->name);
        self->warned = true;
    }
    return port_check(self->port, err) &&
           (alone <= endpoint->first_timeout ||
            FAIL(err, "%s: no sender came within %g s", endpoint->name, endpoint->first_timeout));
}

static bool check_lost_sender(SocketReceiver *self, double alone, Error *err) {
    const Endpoint *endpoint = self->endpoint;
    if (alone > endpoint->timeout) {
        return FAIL(err, "%s is truncated: the sender vanished before the end%s%s", endpoint->name,
                    *self->description ? "; " : "", self->description);
    }
    if (!endpoint->local && !self->warned && !socket_settings.watches) {
        WARN("%s: lost the sender; waiting %g s for it", endpoint->name, endpoint->timeout);
        self->warned = true;
    }
    return true;
}

/* A frozen sender keeps its connection, and one whose amplifier has stopped even keeps beating. */
static void report_silence(SocketReceiver *self, double now) {
    const bool frozen = now - self->last_heard > HINT_SECONDS;
    const bool silent =
        frozen || (self->receiver.expects_data && now - self->last_data > HINT_SECONDS);
    if (silent != self->silent && !socket_settings.watches) {
        if (silent) {
            WARN("%s has sent %s for %d s", self->receiver.name, frozen ? "nothing" : "no samples",
                 HINT_SECONDS);
        } else {
            report_line("%s is sending again", self->receiver.name);
        }
    }
    self->silent = silent;
}

/* Runs only when nothing is left to receive, so all that a lost sender had sent has been used. */
static bool beat(SocketReceiver *self, Error *err) {
    const double now = clock_seconds();
    /* If we were suspended, what was sent meanwhile may not have reached us yet. */
    const bool listened = now - self->last_beat < LAPSE_SECONDS;
    self->last_beat = now;
    if (self->connected) {
        if (listened) {
            report_silence(self, now);
        }
        send_credit(self);
        /* The time spent on our own work is not the sender's absence. */
        self->last_company = now;
        return true;
    }
    double alone = now - self->last_company;
    return self->receiver.stream_id == 0 ? check_first_sender(self, alone, err)
                                         : check_lost_sender(self, alone, err);
}

static bool step(SocketReceiver *self, Sender *output, Error *err) {
    Peer peer;
    Message message;
    if (port_receive(self->port, &peer, &message)) {
        return on_message(self, &peer, &message, err);
    }
    if (clock_seconds() - self->last_beat >= BEAT_MS / 1000.0) {
        return beat(self, err);
    }
    bool ready;
    return link_wait(port_fd(self->port), BEAT_MS, output, &ready, err);
}

static bool leaves_early(SocketReceiver *self) {
    if (!interrupt_requested() || self->left_early) {
        return self->left_early;
    }
    double now = clock_seconds();
    if (self->interrupted_at == 0) {
        self->interrupted_at = now;
    }
    bool closing = self->ends && self->connected;
    self->left_early =
        !closing && (self->receiver.stream_id == 0 || now - self->interrupted_at > GRACE_SECONDS);
    return self->left_early;
}

static bool lend_bytes(Receiver *receiver, const char **bytes, size_t *size, Sender *output,
                       Error *err) {
    SocketReceiver *self = (SocketReceiver *)receiver;
    while (self->unread_size == 0 && !(self->ends && self->position >= self->length) &&
           !leaves_early(self)) {
        if (!step(self, output, err)) {
            return false;
        }
    }
    if (self->unread_size == 0 && self->failure.kind != ERROR_NONE) {
        *err = self->failure;
        return false;
    }
    *bytes = self->unread;
    *size = self->unread_size;
    self->unread_size = 0;
    return true;
}

static bool read_bytes(Receiver *receiver, void *bytes, size_t capacity, size_t *size,
                       Sender *output, Error *err) {
    SocketReceiver *self = (SocketReceiver *)receiver;
    const char *lent;
    size_t lent_size;
    if (!lend_bytes(receiver, &lent, &lent_size, output, err)) {
        return false;
    }
    *size = size_min(capacity, lent_size);
    memcpy(bytes, lent, *size);
    self->unread = lent + *size;
    self->unread_size = lent_size - *size;
    return true;
}

/* Closing a socket does not prove that its last message left, so the sender answers with STOP. */
static void say_farewell(SocketReceiver *self, Message farewell) {
    bool repeats = farewell.kind == MESSAGE_ACKNOWLEDGE && self->offer != MESSAGE_OFFER_TAP &&
                   !self->endpoint->local;
    double deadline = clock_seconds() + (repeats ? REPEAT_SECONDS : FAREWELL_SECONDS);
    if (self->connected) {
        send_to_sender(self, farewell);
    }
    while ((self->connected || (repeats && !interrupt_requested())) && clock_seconds() < deadline) {
        Peer peer;
        Message message;
        Error ignored;
        bool ready;
        if (!port_receive(self->port, &peer, &message)) {
            if (!link_wait(port_fd(self->port), BEAT_MS, NULL, &ready, &ignored)) {
                return;
            }
            if (!ready) {
                send_credit(self);
            }
        } else if (message.kind == MESSAGE_STOP && peer_equal(&peer, &self->peer)) {
            return;
        } else if (message.kind == self->offer) {
            if (!on_offer(self, &peer, &message, &ignored)) {
                return;
            }
            send_to_sender(self, farewell);
        }
    }
}

static Message farewell_for(const SocketReceiver *self, const Error *failure, char *text,
                            size_t capacity) {
    if (!failure && !self->left_early) {
        return (Message){.kind = MESSAGE_ACKNOWLEDGE};
    }
    if (!failure || failure->kind == ERROR_HANGUP) {
        return (Message){.kind = MESSAGE_LEAVE};
    }
    snprintf(text, capacity, "the reader failed: %.900s", failure->text);
    return (Message){.kind = MESSAGE_STOP, .body = text, .size = strlen(text)};
}

static void close_receiver(Receiver *receiver, const Error *failure) {
    SocketReceiver *self = (SocketReceiver *)receiver;
    char text[MAX_TEXT_BYTES];
    say_farewell(self, farewell_for(self, failure, text, sizeof text));
    port_close(self->port);
    resync_free(&self->resync);
    free(self);
}

Receiver *socket_receiver_open(const char *address, Error *err) {
    Port *port = port_open(address, false, MAX_FRAME_BYTES, err);
    if (!port) {
        return NULL;
    }
    SocketReceiver *self = NEW(SocketReceiver, 1);
    self->port = port;
    self->endpoint = port_endpoint(port);
    self->unread = "";
    self->identity = identity_new();
    self->last_company = clock_seconds();
    self->receiver = (Receiver){.name = self->endpoint->name,
                                .read = read_bytes,
                                .lend = lend_bytes,
                                .close = close_receiver};
    return &self->receiver;
}
