#include "stream/socket/tap.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"
#include "stream/decode.h"
#include "stream/socket/queue.h"
#include "stream/socket/server.h"

enum { LAST_CALL_SECONDS = 5 };

struct Tap {
    Sender sender;
    Sender *main;
    Queue *queue;
    Server *server;
    Buffer unparsed; /* the start of a frame whose rest is still to be written */
    Names signals;
};

/* Tables have a queue of their own, so that the bulk of a signal does not push their rows out. */
static QueueKind queue_of(Tap *tap, Frame frame) {
    if (frame.kind == FRAME_ARRIVAL) {
        return QUEUE_SAMPLES;
    }
    if (!frame.stream || frame.kind == FRAME_TABLE || frame.kind == FRAME_END) {
        return QUEUE_LOSSLESS;
    }
    if (frame.kind == FRAME_SIGNAL) {
        names_add(&tap->signals, frame.stream);
        return QUEUE_LOSSLESS;
    }
    return names_find(&tap->signals, frame.stream, NULL) ? QUEUE_SAMPLES : QUEUE_ROWS;
}

static void queue_whole_frames(Tap *tap) {
    Buffer *unparsed = &tap->unparsed;
    OWNED_BY(msgpack_unpacked_destroy) msgpack_unpacked frame = {0};
    size_t begin = 0;
    for (size_t end = 0; msgpack_unpack_next(&frame, unparsed->bytes, unparsed->size, &end) ==
                         MSGPACK_UNPACK_SUCCESS;
         begin = end) {
        Frame head = {0};
        Error ignored;
        if (decode_head(&frame.data, &head, &ignored) && head.kind == FRAME_CHECK) {
            continue;
        }
        Packet *packet = queue_prepare(tap->queue, end - begin);
        memcpy(packet_body(packet), unparsed->bytes + begin, end - begin);
        queue_add(tap->queue, queue_of(tap, head), packet);
    }
    unparsed->size -= begin;
    memmove(unparsed->bytes, unparsed->bytes + begin, unparsed->size);
}

static bool write_both(Sender *sender, struct iovec *parts, size_t count, Error *err) {
    Tap *tap = (Tap *)sender;
    for (size_t i = 0; i < count; i++) {
        buffer_add(&tap->unparsed, parts[i].iov_base, parts[i].iov_len);
    }
    if (!tap->main->write(tap->main, parts, count, err)) {
        return false;
    }
    queue_whole_frames(tap);
    server_wake(tap->server);
    return true;
}

static void flush_main(Sender *sender) {
    Sender *main = ((Tap *)sender)->main;
    main->flush(main);
}

static bool tend_main(Sender *sender, Error *err) {
    Sender *main = ((Tap *)sender)->main;
    return main->tend(main, err);
}

/* Closing would lose the last frames, and a monitor that lacks them reports a failure. So one that
 * is behind gets time to take them and leave. */
static void await_monitors(Tap *tap) {
    double deadline = clock_seconds() + LAST_CALL_SECONDS;
    while (server_audience(tap->server).connections > 0 && clock_seconds() < deadline) {
        poll(&(struct pollfd){server_news_fd(tap->server), POLLIN, 0}, 1, BEAT_MS);
        server_clear_news(tap->server);
    }
}

static bool close_both(Sender *sender, bool complete, Error *err) {
    Tap *tap = (Tap *)sender;
    server_end(tap->server, complete ? "" : err->text);
    bool ok = tap->main->close(tap->main, complete, err);
    await_monitors(tap);
    tap_free(tap);
    return ok;
}

Tap *tap_open(const char *address, Error *err) {
    Port *port = port_open(address, true, MAX_TEXT_BYTES, err);
    if (!port) {
        return NULL;
    }
    Tap *tap = NEW(Tap, 1);
    tap->queue = queue_new(MESSAGE_OFFER_TAP);
    tap->server = server_start(port, queue_backlog(tap->queue), err);
    if (!tap->server) {
        tap_free(tap);
        return NULL;
    }
    return tap;
}

Sender *tap_attach(Tap *tap, Sender *main) {
    tap->main = main;
    tap->sender = (Sender){.write = write_both,
                           .flush = main->flush ? flush_main : NULL,
                           .watch = main->watch,
                           .tend = tend_main,
                           .close = close_both,
                           .spool = main->spool};
    return &tap->sender;
}

void tap_free(Tap *tap) {
    if (!tap) {
        return;
    }
    if (tap->server) {
        server_stop(tap->server);
    }
    queue_free(tap->queue);
    buffer_free(&tap->unparsed);
    names_free(&tap->signals);
    free(tap);
}
