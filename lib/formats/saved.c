/* peck's own streams, from a file, a pipe or a socket. */
#include "base/memory.h"
#include "formats/track.h"
#include "stream/inlet.h"

typedef struct {
    Reader reader;
    Inlet *inlet;
    Track track; /* the stream `signal`, to which --channels and --block apply */
} Saved;

typedef struct {
    Receiver receiver;
    Input *input;
} InputReceiver;

static bool receive(Receiver *receiver, void *bytes, size_t capacity, size_t *size, Sender *output,
                    Error *err) {
    (void)output;
    return input_read(((InputReceiver *)receiver)->input, bytes, capacity, size, err);
}

static void close_receiver(Receiver *receiver, const Error *failure) {
    (void)failure;
    free(receiver);
}

static Receiver *receiver_of(Input *input) {
    InputReceiver *self = NEW(InputReceiver, 1);
    self->input = input;
    self->receiver = (Receiver){.name = input->name,
                                .piped = !input->regular || input->copied,
                                .finite = true,
                                .read = receive,
                                .close = close_receiver};
    return &self->receiver;
}

static bool is_main_signal(const Frame *frame) {
    return frame->signal != NULL && strcmp(frame->stream, "signal") == 0;
}

static bool declare_main_signal(Saved *saved, const Signal *signal, Error *err) {
    saved->track.stored = signal_copy(signal);
    if (!tracks_have_wanted(&saved->track, 1, &saved->reader, err)) {
        return false;
    }
    track_declare(&saved->track, &saved->reader, "signal");
    return true;
}

static bool check_wanted(const Saved *saved, Error *err) {
    return saved->track.stream != NULL || tracks_have_wanted(NULL, 0, &saved->reader, err);
}

/* Gives the frame the chosen channels, and offers its samples to be cut into blocks. */
static bool take_main_signal(Saved *saved, Frame *frame, Error *err) {
    Track *track = &saved->track;
    if (track->stream == NULL && !declare_main_signal(saved, frame->signal, err)) {
        return false;
    }
    frame->signal = &track->stream->signal;
    if (frame->kind != FRAME_SAMPLES) {
        return true;
    }
    track->run = frame->block;
    track_offer_stored(track, frame->block.samples, frame->block.count);
    return track_next(track, frame, err);
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Saved *saved = (Saved *)reader;
    if (saved->track.run.count > 0) {
        return track_next(&saved->track, frame, err);
    }
    if (reader->input != NULL) {
        reader->progress = input_progress(reader->input);
    } else if (reader->options.outlet != NULL) {
        inlet_serve(saved->inlet, *reader->options.outlet);
    }
    if (!inlet_next(saved->inlet, frame, err)) {
        return false;
    }
    frame->bytes = NULL;
    if (is_main_signal(frame)) {
        return take_main_signal(saved, frame, err);
    }
    if (frame->kind == FRAME_CLOSE) {
        return check_wanted(saved, err);
    }
    return frame->kind != FRAME_ROWS || inlet_rows(saved->inlet, frame->table, err);
}

static void release(Reader *reader) {
    Saved *saved = (Saved *)reader;
    const Error *failure = reader->options.failure;
    if (failure != NULL && failure->kind != ERROR_NONE) {
        inlet_fail(saved->inlet, failure);
    }
    inlet_free(saved->inlet);
    track_free(&saved->track);
}

static bool start(Saved *saved, Receiver *receiver, Error *err) {
    Reader *reader = &saved->reader;
    reader->next = next;
    reader->release = release;
    inlet_free(saved->inlet);
    saved->inlet = inlet_new(receiver);
    Frame first;
    if (!inlet_next(saved->inlet, &first, err)) {
        return false;
    }
    reader->opening.stage_count = 0;
    opening_inherit(&reader->opening, first.opening);
    reader->opening.main = first.opening->main;
    reader->opening.live &= reader->input == NULL || !reader->input->regular;
    return true;
}

static void cover_rows(Catalogue *catalogue, const Table *table) {
    static const Interval no_time = {INFINITY, -INFINITY};
    size_t column;
    if (!table_has(table, CLOCK_COLUMN, &column)) {
        return;
    }
    double last = 1;
    for (size_t row = 0; row < table->row_count; row++) {
        last = fmax(last, table->columns[column].cells[row]);
    }
    catalogue_cover(catalogue, (int64_t)fmin(last, INT32_MAX), no_time);
}

/* Reads to the end, since a stream may be declared anywhere, and starts again. */
static bool survey(Saved *saved, Error *err) {
    Reader *reader = &saved->reader;
    reader->is_results = true;
    for (Frame frame; next(reader, &frame, err);) {
        reader->is_results &= frame.signal == NULL;
        if (frame.kind == FRAME_CLOSE) {
            return input_rewind(reader->input, err) &&
                   start(saved, receiver_of(reader->input), err);
        }
        if (catalogue_find(&reader->catalogue, frame.stream) == NULL) {
            catalogue_add_declared(&reader->catalogue, &frame);
        } else if (frame.kind == FRAME_SAMPLES) {
            const Interval time = {block_time(&frame.block, frame.signal, 0),
                                   block_time(&frame.block, frame.signal, frame.block.count)};
            catalogue_cover(&reader->catalogue, frame.block.clock, time);
        } else if (frame.kind == FRAME_ROWS) {
            cover_rows(&reader->catalogue, frame.table);
        }
    }
    return false;
}

static bool open_saved(Reader *reader, const char *address, Error *err) {
    (void)address;
    Saved *saved = (Saved *)reader;
    Input *input = reader->input;
    input->patient = true;
    if (reader->options.concat && !input_make_regular(input, err)) {
        return false;
    }
    return start(saved, receiver_of(input), err) &&
           (reader->options.alone || !input->regular || survey(saved, err));
}

static bool open_endpoint(Reader *reader, const char *address, Error *err) {
    if (reader->options.concat) {
        return FAIL_USAGE(err, "--concat cannot take the socket %s; save its stream first",
                          address);
    }
    Receiver *receiver = receiver_open(address, err);
    return receiver != NULL && start((Saved *)reader, receiver, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    return stream_recognise(head, size);
}

const Format saved_format = {.recognise = recognise, .size = sizeof(Saved), .open = open_saved};
const Format endpoint_format = {
    .claims = link_is_endpoint, .size = sizeof(Saved), .open = open_endpoint};
