/* An NSx file and its NEV, while they are written. A packet's count is zero until it is finished.
 */
#include "formats/blackrock/nsx_header.h"
#include "formats/blackrock/ptp_clock.h"
#include "formats/growth.h"
#include "formats/interleaved.h"
#include "formats/live/growing_nev.h"
#include "formats/live/live_recording.h"
#include "formats/stamps.h"

typedef struct {
    LiveRecording live;
    NsxLayout layout;
    GrowingNev nev;
    off_t packet; /* where the header of the present one starts */
    size_t taken; /* of its rows */
} GrowingNsx;

/* A packet, as far as it has been written. */
typedef struct {
    bool begun; /* its header is whole */
    NsxPacket head;
    off_t samples;
    size_t present; /* rows from there to the end of the file */
} GrowingPacket;

static bool sight(const GrowingNsx *self, off_t offset, GrowingPacket *seen, Error *err) {
    const Recording *recording = &self->live.recording;
    const Input *input = recording->reader.input;
    *seen = (GrowingPacket){.samples = offset + (off_t)nsx_packet_header_size(&self->layout)};
    seen->begun = seen->samples <= input->size;
    if (!seen->begun) {
        return true;
    }
    seen->present =
        (size_t)(input->size - seen->samples) / signal_row_size(&recording->tracks->stored);
    return nsx_read_packet(&self->layout, input, offset, &seen->head, err);
}

/* Whether what follows a count of zero is the next packet, or samples that start like one. */
static bool is_packet_after(const GrowingNsx *self, const GrowingPacket *next,
                            const GrowingPacket *empty) {
    const bool soon =
        fabs((double)next->head.tick - (double)empty->head.tick) <= self->layout.tick_rate;
    return next->head.marked && (next->head.count <= next->present || soon);
}

static void place(Track *track, double time) {
    const StampRule rule = stamps_of_packets(track->stored.rate);
    const bool first = track->run.start == 0 && !track->begun;
    const StampStep step = first ? STEP_PAUSE : stamp_step(&rule, time - track_time(track));
    if (step != STEP_EVEN) {
        const bool reset = step == STEP_RESET;
        track_begin_stretch(track, track->run.clock + reset, time, reset ? "clock reset" : "pause");
    }
}

static void offer(GrowingNsx *self, const GrowingPacket *seen, size_t rows) {
    Recording *recording = &self->live.recording;
    Track *track = recording->tracks;
    if (self->taken == 0) {
        place(track, (double)seen->head.tick / self->layout.tick_rate);
    }
    const off_t offset = seen->samples + (off_t)(self->taken * signal_row_size(&track->stored));
    track_offer_extent(track, input_extent(recording->reader.input, offset), rows - self->taken);
    self->taken = rows;
}

/* Offers new rows, or moves to the next packet. `moved` is false if neither is there yet. */
static bool step(GrowingNsx *self, bool *moved, Error *err) {
    const Input *input = self->live.recording.reader.input;
    GrowingPacket seen;
    GrowingPacket next;
    *moved = false;
    if (!sight(self, self->packet, &seen, err)) {
        return false;
    }
    if (!seen.begun) {
        return true;
    }
    const size_t count = seen.head.count;
    if (!seen.head.marked || (count > 0 && self->taken > count)) {
        return FAIL_IN(input, err, "it is damaged: no packet fits at byte %jd",
                       (intmax_t)self->packet);
    }
    const off_t end =
        seen.samples + (off_t)(count * signal_row_size(&self->live.recording.tracks->stored));
    if (self->taken == count && !sight(self, end, &next, err)) {
        return false;
    }
    if (self->taken == count &&
        (count > 0 || (next.begun ? is_packet_after(self, &next, &seen) : !input->stopped))) {
        *moved = next.begun;
        self->packet = next.begun ? end : self->packet;
        self->taken = next.begun ? 0 : self->taken;
        return true;
    }
    const size_t rows = count > 0 ? size_min(count, seen.present) : seen.present;
    *moved = rows > self->taken;
    if (*moved) {
        offer(self, &seen, rows);
    }
    return true;
}

/* Which clock an event is on can be told only from the whole of both files. */
static bool read_events(GrowingNsx *self, Error *err) {
    Recording *recording = &self->live.recording;
    const Input *input = recording->reader.input;
    if (recording->ended && !recording->has_events && nev_path_beside(input) != NULL) {
        input_warn(input, "its NEV appeared too late to be followed; read the finished files");
    }
    return growing_nev_read(&self->nev, &recording->events, recording->ended, err) &&
           (!recording->has_events ||
            (recording->tracks->run.clock == 1 && self->nev.cursor.clock == 1) ||
            FAIL_IN(input, err,
                    "its clock was reset, so its events cannot be followed; read the finished "
                    "files without --follow"));
}

static bool advance(Recording *recording, Error *err) {
    GrowingNsx *self = (GrowingNsx *)recording;
    Input *input = recording->reader.input;
    if (self->layout.stamp_size == 0) {
        return interleaved_advance(recording, err) && read_events(self, err);
    }
    bool moved;
    if (!growth_measure(input, err) || !step(self, &moved, err)) {
        return false;
    }
    recording->ended = !moved && input->stopped;
    return read_events(self, err) && (moved || recording->ended || growth_wait(input, err));
}

static void release(Recording *recording) {
    growing_nev_close(&((GrowingNsx *)recording)->nev);
}

static bool await_header(Input *input, Error *err) {
    for (size_t size; (size = nsx_header_size(input->bytes, input->count)) > input->count;) {
        if (input->ended) {
            return FAIL_IN(input, err, "it ends inside its NSx header");
        }
        if (!input_fill(input, size, err)) {
            return false;
        }
    }
    return true;
}

static bool open_growing(Reader *reader, const char *address, Error *err) {
    (void)address;
    GrowingNsx *self = (GrowingNsx *)reader;
    Recording *recording = recording_init(reader);
    Input *input = reader->input;
    recording->release = release;
    if (input->growth == NULL) {
        return FAIL_USAGE(err, "%s: to be followed, an NSx must be a file", input->name);
    }
    if (!await_header(input, err) || !growing_nev_open(&self->nev, input, err) ||
        !nsx_read_header(recording, &self->nev.nev, &self->layout, err)) {
        return false;
    }
    if (self->layout.tick_rate == PTP_TICK_RATE) {
        return FAIL_IN(input, err, "on a PTP clock, its rate is known only once it is finished");
    }
    self->packet = self->layout.first_packet;
    recording->advance = advance;
    recording->has_events = self->nev.nev.input != NULL;
    return live_recording_start(&self->live, false, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    return options->follow && nsx_recognise(head, size);
}

const Format growing_nsx_format = {
    .name = "Blackrock NSx",
    .recognise = recognise,
    .follows = true,
    .is_binary = true,
    .size = sizeof(GrowingNsx),
    .open = open_growing,
};
