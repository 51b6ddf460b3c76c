/* peck's own streams, from a file, a pipe or a socket. */
#include "base/memory.h"
#include "formats/saved_numbers.h"
#include "formats/track.h"
#include "stream/inlet.h"
#include "stream/transport.h"

typedef struct {
    Reader reader;
    Inlet *inlet;
    size_t track_count;
    Track *tracks;  /* one for each signal that has been declared */
    Track *current; /* that of the latest samples */
    bool some_kept; /* of the samples */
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

/* The first that --stream names takes the place of `signal`. NULL for one that is left out. */
static const char *new_name(const Saved *saved, const char *name) {
    const Names *wanted = &saved->reader.options.selection.streams;
    if (wanted->count == 0) {
        return name;
    }
    if (name == wanted->items[0] && !names_find(wanted, "signal", NULL)) {
        return intern("signal");
    }
    return names_find(wanted, name, NULL) ? name : NULL;
}

/* --channels applies to `signal` alone. */
static Track *track_of(Saved *saved, const Frame *frame, Error *err) {
    for (size_t i = 0; i < saved->track_count; i++) {
        if (saved->tracks[i].name == frame->stream) {
            return &saved->tracks[i];
        }
    }
    RESIZE(saved->tracks, saved->track_count + 1);
    Track *track = &saved->tracks[saved->track_count++];
    const char *name = new_name(saved, frame->stream);
    *track = (Track){.name = frame->stream, .stored = signal_copy(frame->signal)};
    if (name != NULL && strcmp(name, "signal") != 0) {
        track_declare_channels(track, &saved->reader, name, &(Names){0});
    } else if (name != NULL && tracks_have_wanted(track, 1, &saved->reader, err)) {
        track_declare(track, &saved->reader, name);
    } else if (name != NULL) {
        return NULL;
    }
    return track;
}

static bool check_wanted(const Saved *saved, Error *err) {
    const Reader *reader = &saved->reader;
    const Names *wanted = &reader->options.selection.streams;
    OWNED_BY(names_free) Names names = {0};
    for (size_t i = 0; i < saved->track_count; i++) {
        names_add(&names, saved->tracks[i].name);
    }
    for (size_t i = 0; i < wanted->count; i++) {
        if (!names_find(&names, wanted->items[i], NULL)) {
            return FAIL(err, "%s has no signal '%s'; its signals are: %s", reader->name,
                        wanted->items[i], names_join(&names));
        }
    }
    if (reader->options.selection.timed && names.count > 0 && !saved->some_kept) {
        return selection_is_empty(reader->name, err);
    }
    return catalogue_find(&reader->catalogue, "signal") != NULL ||
           tracks_have_wanted(NULL, 0, reader, err);
}

/* Offers samples, to be clipped and cut into blocks. Returns whether the frame goes on as it is. */
static bool take_signal(Saved *saved, Track *track, Frame *frame) {
    const bool timed = saved->reader.options.selection.timed;
    frame->stream = track->stream->name;
    frame->signal = &track->stream->signal;
    if (frame->kind == FRAME_SAMPLES) {
        track->run = frame->block;
        track_offer_stored(track, frame->block.samples, frame->block.count);
        track_clip(track);
        track->skipped = timed && !track->begun ? track->run.start : track->skipped;
        saved->current = track;
        return false;
    }
    const bool needless = frame->kind == FRAME_GAP && timed && !track->begun;
    track->begun &= frame->kind != FRAME_GAP && frame->kind != FRAME_END;
    return !needless;
}

/* Returns whether any rows are left. */
static bool clip_events(const Saved *saved, Frame *frame) {
    const Selection *selection = &saved->reader.options.selection;
    Table *table = frame->table;
    size_t column;
    if (!selection->timed || strcmp(frame->stream, "events") != 0 ||
        !table_has(table, "time", &column)) {
        return true;
    }
    OWNED bool *kept = NEW(bool, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        const Cell time = table->columns[column].cells[row];
        kept[row] = selection->time.from <= time && time < selection->time.to;
    }
    table_keep(table, kept);
    return table->row_count > 0;
}

static bool read_frame(Saved *saved, Frame *frame, bool *passes, Error *err) {
    Reader *reader = &saved->reader;
    if (reader->input != NULL) {
        reader->progress = input_progress(reader->input);
    } else if (reader->options.outlet != NULL) {
        inlet_serve(saved->inlet, *reader->options.outlet);
    }
    saved->current = NULL;
    if (!inlet_next(saved->inlet, frame, err) ||
        (frame->kind == FRAME_ROWS && !inlet_rows(saved->inlet, frame->table, err))) {
        return false;
    }
    frame->bytes = NULL;
    if (frame->signal != NULL) {
        Track *track = track_of(saved, frame, err);
        *passes = track != NULL && track->stream != NULL && take_signal(saved, track, frame);
        return track != NULL;
    }
    *passes = frame->kind != FRAME_ROWS || clip_events(saved, frame);
    return frame->kind != FRAME_CLOSE || check_wanted(saved, err);
}

static bool next_kept(Saved *saved, Frame *frame, Error *err) {
    for (bool passes = false; !passes;) {
        Track *track = saved->current;
        if (track != NULL && track->run.count > 0 && track_rows_before(track, track->time.to) > 0) {
            saved->some_kept = true;
            return track_next(track, frame, err);
        }
        if (!read_frame(saved, frame, &passes, err)) {
            return false;
        }
    }
    return true;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Saved *saved = (Saved *)reader;
    const bool kept = next_kept(saved, frame, err);
    frame->rig = inlet_rig(saved->inlet);
    frame->rig.arrival = frame->rig.arrival != 0 ? frame->rig.arrival : NAN;
    return kept;
}

static void release(Reader *reader) {
    Saved *saved = (Saved *)reader;
    const Error *failure = reader->options.failure;
    if (failure != NULL && failure->kind != ERROR_NONE) {
        inlet_fail(saved->inlet, failure);
    }
    inlet_free(saved->inlet);
    for (size_t i = 0; i < saved->track_count; i++) {
        track_free(&saved->tracks[i]);
    }
    free(saved->tracks);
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
    reader->opening.main =
        reader->options.selection.streams.count > 0 ? intern("signal") : first.opening->main;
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
static bool scan_whole(Saved *saved, Error *err) {
    Reader *reader = &saved->reader;
    OWNED_BY(saved_numbers_free) SavedNumbers numbers = {0};
    reader->is_results = true;
    for (Frame frame; next(reader, &frame, err);) {
        reader->is_results &= frame.signal == NULL;
        if (frame.kind == FRAME_CLOSE) {
            saved_numbers_note(&numbers, reader->options.spellings);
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
            saved_numbers_add(&numbers, frame.table);
            catalogue_note_trials(&reader->catalogue, &frame);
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
           (reader->options.alone || !input->regular || scan_whole(saved, err));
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

const Format saved_format = {
    .name = "saved streams",
    .recognise = recognise,
    .follows = true,
    .is_binary = true,
    .size = sizeof(Saved),
    .open = open_saved,
};
const Format endpoint_format = {
    .name = "tcp:// and ipc://",
    .claims = link_is_endpoint,
    .size = sizeof(Saved),
    .open = open_endpoint,
};
