#include "formats/blackrock/ptp_clock.h"

#include "base/path.h"
#include "formats/blackrock/nsx_layout.h"
#include "formats/fields.h"
#include "formats/members.h"

#include <fcntl.h>

/* Devices do not all start and stop at once. */
static const double MARGIN_SECONDS = 10;

/* In seconds from 1970. */
static bool overlap(Interval a, Interval b) {
    return a.from < b.to + MARGIN_SECONDS && b.from < a.to + MARGIN_SECONDS;
}

static double seconds_of(uint64_t stamp) {
    return (double)stamp / PTP_TICK_RATE;
}

/* False unless it is an NSx file on a PTP clock. Pauses are not counted in `time`. */
static bool read_span(const Input *input, uint64_t *first, Interval *time) {
    unsigned char header[NSX_HEADER_BYTES];
    unsigned char packet[NSX_PACKET_HEADER_BYTES];
    Error ignored;
    if (!input->regular || !input_read_at(input, 0, header, sizeof header, &ignored) ||
        !field_starts(header, sizeof header, "BRSMPGRP") ||
        field_u32(header + NSX_AT_TICK_RATE) != PTP_TICK_RATE) {
        return false;
    }
    const off_t channels = field_u32(header + NSX_AT_CHANNEL_COUNT);
    const off_t start = NSX_HEADER_BYTES + channels * NSX_ENTRY_BYTES;
    if (channels == 0 || !input_read_at(input, start, packet, sizeof packet, &ignored)) {
        return false;
    }
    const bool single_rows = field_u32(packet + NSX_PACKET_AT_COUNT) == 1;
    const off_t rows =
        (input->size - start) / (2 * channels + (single_rows ? NSX_PACKET_HEADER_BYTES : 0));
    *first = field_u64(packet + NSX_PACKET_AT_STAMP);
    time->from = seconds_of(*first);
    time->to = time->from + (double)rows * field_u32(header + NSX_AT_PERIOD) / NSX_BASE_RATE;
    return true;
}

static void take_in_file(const char *path, SharedZero *session) {
    Error ignored;
    OWNED_INPUT Input *input =
        path_exists(path) ? input_open_with(path, O_NONBLOCK, NULL, &ignored) : NULL;
    uint64_t first;
    Interval time;
    if (input != NULL && read_span(input, &first, &time) && overlap(session->time, time)) {
        session->stamp = !session->known || first < session->stamp ? first : session->stamp;
        session->time =
            (Interval){fmin(session->time.from, time.from), fmax(session->time.to, time.to)};
        session->known = true;
    }
}

/* Central names each device's files as NSP-NAME.ns2, Hub1-NAME.ns6 and so on. */
static void take_in_siblings(const char *path, SharedZero *session) {
    static const char *const devices[] = {"NSP", "Hub1", "Hub2", "Hub3", "Hub4"};
    const char *name = path_last(path);
    const bool prefixed = member_is_named(path, "@(NSP|Hub[1-4])-*");
    for (size_t i = 0; i < (prefixed ? COUNT_OF(devices) : 1); i++) {
        const char *sibling =
            prefixed ? path_beside(path, intern_format("%s%s", devices[i], strchr(name, '-')))
                     : path;
        for (int group = 1; group <= 9; group++) {
            take_in_file(path_with_extension(sibling, intern_format("ns%d", group)), session);
        }
    }
}

uint64_t ptp_zero(const Reader *reader, uint64_t first) {
    SharedZero session = {.time = {seconds_of(first), seconds_of(first)}};
    session.known = read_span(reader->input, &session.stamp, &session.time);
    if (reader->input->reopens) {
        take_in_siblings(reader->input->name, &session);
    }
    SharedZero *shared = reader->options.shared_zero;
    if (shared != NULL && !shared->known) {
        *shared = (SharedZero){true, session.stamp, session.time};
    }
    return shared != NULL && overlap(shared->time, session.time) ? shared->stamp : session.stamp;
}
