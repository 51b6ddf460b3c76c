#include "formats/blackrock/nsx_ptp.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "formats/blackrock/nsx_layout.h"
#include "formats/blackrock/ptp_clock.h"
#include "formats/fields.h"
#include "formats/timeline.h"

/* Over a span of this many rows, a clock that is off by 100 ppm drifts by a tenth of a period. */
enum { SPAN_ROWS = 1024 };

typedef struct {
    Store store;
    const Input *input;
    off_t first_packet;
    size_t packet_size;
    uint64_t zero;
    size_t capacity;
    unsigned char *packets;
    unsigned char *rows;
} Ptp;

static off_t packet_offset(const Ptp *self, size_t row) {
    return self->first_packet + (off_t)(row * self->packet_size);
}

static bool read_packets(Ptp *self, size_t first, size_t count, Error *err) {
    const size_t size = count * self->packet_size;
    RESERVE(self->packets, self->capacity, size);
    if (!input_read_at(self->input, packet_offset(self, first), self->packets, size, err)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const unsigned char *packet = self->packets + i * self->packet_size;
        if (packet[0] != 1 || field_u32(packet + NSX_PACKET_AT_COUNT) != 1) {
            return FAIL_IN(self->input, err,
                           "it is damaged: no packet of one row starts at byte %jd",
                           (intmax_t)packet_offset(self, first + i));
        }
    }
    return true;
}

/* Of a packet in hand. */
static double packet_time(const Ptp *self, size_t index) {
    const uint64_t tick =
        field_u64(self->packets + index * self->packet_size + NSX_PACKET_AT_STAMP);
    return (double)(int64_t)(tick - self->zero) * (1.0 / PTP_TICK_RATE);
}

static bool steps_are_even(const Ptp *self, const Timeline *timeline, size_t count) {
    double latest = timeline->latest;
    bool even = true;
    for (size_t i = 0; i < count; i++) {
        const double time = packet_time(self, i);
        even &= stamp_is_on_time(&timeline->rule, time - latest - timeline->rule.period);
        latest = time;
    }
    return even;
}

/* Jumps that cancel do not show at the end of a span, so one that is wanted is read in full. */
static bool add_span(Ptp *self, Timeline *timeline, size_t first, size_t count, Interval wanted,
                     Error *err) {
    if (!read_packets(self, first + count - 1, 1, err)) {
        return false;
    }
    const double last = packet_time(self, 0);
    const bool jumps = timeline_jumps(timeline, count, last);
    const bool read = jumps || (last >= wanted.from && timeline->latest < wanted.to);
    if (read && !read_packets(self, first, count, err)) {
        return false;
    }
    bool added = true;
    if (!jumps && (!read || steps_are_even(self, timeline, count))) {
        added = timeline_add(timeline, count, last, err);
    } else {
        for (size_t i = 0; added && i < count; i++) {
            added = timeline_add(timeline, 1, packet_time(self, i), err);
        }
    }
    return added || FAIL_WITHIN(err, "%s", self->input->name);
}

static bool offer(Store *store, Track *track, size_t first, size_t count, Error *err) {
    Ptp *self = (Ptp *)store;
    const size_t row_size = self->packet_size - NSX_PACKET_HEADER_BYTES;
    count = size_min(count, track_rows_in_step(track, BLOCK_BYTES));
    if (!read_packets(self, first, count, err)) {
        return false;
    }
    RESIZE(self->rows, count * row_size);
    for (size_t i = 0; i < count; i++) {
        memcpy(self->rows + i * row_size,
               self->packets + i * self->packet_size + NSX_PACKET_HEADER_BYTES, row_size);
    }
    track_offer_stored(track, self->rows, count);
    return true;
}

static void release(Store *store) {
    free(((Ptp *)store)->packets);
    free(((Ptp *)store)->rows);
}

bool ptp_index(const Reader *reader, Track *track, off_t first_packet, uint64_t zero, Error *err) {
    const Selection *selection = &reader->options.selection;
    Ptp *self = NEW(Ptp, 1);
    *self = (Ptp){.store = {.offer = offer, .release = release},
                  .input = reader->input,
                  .first_packet = first_packet,
                  .packet_size = NSX_PACKET_HEADER_BYTES + signal_row_size(&track->stored),
                  .zero = zero};
    track->store = &self->store;
    const size_t size = (size_t)(reader->input->size - first_packet);
    const size_t count = size / self->packet_size;
    if (size % self->packet_size != 0) {
        input_warn(reader->input, "its last packet is cut short, and is left out");
    }
    const Interval wanted =
        selection->outline ? (Interval){INFINITY, -INFINITY} : selection_time(selection);
    OWNED_BY(timeline_free)
    Timeline timeline = timeline_start((StampEstimate){.rate = track->stored.rate});
    for (size_t first = 0, rows = 1; first < count; first += rows) {
        rows = first > 0 ? size_min(SPAN_ROWS, count - first) : 1;
        if (interrupt_requested()) {
            return FAIL(err, "interrupted");
        }
        if (!add_span(self, &timeline, first, rows, wanted, err)) {
            return false;
        }
    }
    return timeline_apply(&timeline, track, reader->input, err) ||
           FAIL_WITHIN(err, "%s", reader->input->name);
}
