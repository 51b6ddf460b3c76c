/* Blackrock NSx 2.1 to 3.0, with the events of the NEV beside it. */
#include "base/memory.h"
#include "formats/array_store.h"
#include "formats/blackrock/nsx_header.h"
#include "formats/blackrock/nsx_ptp.h"
#include "formats/blackrock/ptp_clock.h"
#include "formats/interleaved.h"

/* A packet of samples. */
typedef struct {
    off_t offset; /* of its samples */
    size_t count;
    double time;
    bool cut; /* the file ends inside it */
} StoredPacket;

typedef struct {
    Recording recording;
    NsxLayout layout;
    uint64_t zero; /* the time stamp of time 0 */
    StoredPacket latest;
} Nsx;

/* Whether a packet starts at `offset`, as opposed to samples whose first byte looks like its mark.
 */
static bool packet_follows(const Nsx *nsx, off_t offset, bool *follows, Error *err) {
    const Input *input = nsx->recording.reader.input;
    const size_t row_size = signal_row_size(&nsx->recording.tracks[0].stored);
    const size_t size = nsx_packet_header_size(&nsx->layout);
    const size_t rest = (size_t)(input->size - offset);
    NsxPacket head;
    if (!nsx_read_packet(&nsx->layout, input, offset, &head, err)) {
        return false;
    }
    const bool fits = size + head.count * row_size <= rest;
    *follows = head.marked && (fits || rest % row_size != 0);
    return true;
}

/* After a crash, the count of the last packet can be zero or too large. */
static bool count_rows(const Nsx *nsx, size_t row_size, StoredPacket *packet, Error *err) {
    const Input *input = nsx->recording.reader.input;
    const size_t present = (size_t)(input->size - packet->offset) / row_size;
    bool counted = packet->count <= present;
    if (packet->count == 0 && present > 0 && !packet_follows(nsx, packet->offset, &counted, err)) {
        return false;
    }
    if (!counted) {
        input_warn(input, "its last packet promises %zu samples a channel, and holds %zu",
                   packet->count, present);
        packet->count = present;
        packet->cut = true;
    }
    return true;
}

/* Moves `latest` to the next packet that has samples, or gives it a count of zero. */
static bool next_packet(Nsx *nsx, Error *err) {
    const Input *input = nsx->recording.reader.input;
    const size_t row_size = signal_row_size(&nsx->recording.tracks[0].stored);
    const size_t size = nsx_packet_header_size(&nsx->layout);
    StoredPacket packet = {.offset = nsx->latest.offset + (off_t)(nsx->latest.count * row_size),
                           .cut = nsx->latest.cut};
    while (packet.count == 0 && !packet.cut && packet.offset + (off_t)size <= input->size) {
        NsxPacket head;
        if (!nsx_read_packet(&nsx->layout, input, packet.offset, &head, err)) {
            return false;
        }
        if (!head.marked) {
            return FAIL_IN(input, err, "it is damaged: no packet starts at byte %jd",
                           (intmax_t)packet.offset);
        }
        packet.time = (double)(int64_t)(head.tick - nsx->zero) / nsx->layout.tick_rate;
        packet.count = head.count;
        packet.offset += (off_t)size;
        if (!count_rows(nsx, row_size, &packet, err)) {
            return false;
        }
    }
    nsx->latest = packet;
    return true;
}

static bool index_packets(Nsx *nsx, Track *track, off_t first_packet, Error *err) {
    const Input *input = nsx->recording.reader.input;
    const StoredPacket *packet = &nsx->latest;
    track->store = array_store_of_int16(track);
    for (nsx->latest = (StoredPacket){.offset = first_packet}; next_packet(nsx, err);) {
        if (packet->count == 0) {
            return true;
        }
        array_store_add(track->store, input, packet->offset, packet->count);
        store_place(track->store, track->stored.rate, packet->count, packet->time);
    }
    return false;
}

static bool index_samples(Nsx *nsx, Track *track, Error *err) {
    Reader *reader = &nsx->recording.reader;
    const off_t first = nsx->layout.first_packet;
    NsxPacket packet = {0};
    if (nsx->layout.tick_rate == PTP_TICK_RATE && nsx->layout.stamp_size == sizeof(uint64_t) &&
        !nsx_read_packet(&nsx->layout, reader->input, first, &packet, err)) {
        return false;
    }
    nsx->zero = packet.marked ? ptp_zero(reader, packet.tick) : 0;
    if (!(packet.count == 1 ? ptp_index(reader, track, first, nsx->zero, err)
                            : index_packets(nsx, track, first, err))) {
        return false;
    }
    recording_cover(&nsx->recording, track);
    return true;
}

static bool open_nsx(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    Nsx *nsx = (Nsx *)reader;
    OWNED_BY(nev_close) Nev nev = {0};
    if (!nev_open_beside(&nev, reader->input, err) ||
        !nsx_read_header(recording, &nev, &nsx->layout, err)) {
        return false;
    }
    const bool has_packets = nsx->layout.stamp_size > 0;
    recording->advance = has_packets ? NULL : interleaved_advance;
    return (!has_packets || index_samples(nsx, recording->tracks, err)) &&
           (nev.input == NULL || nev_add_events(&nev, nsx->zero, recording, err)) &&
           recording_start(recording, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    return nsx_recognise(head, size);
}

const Format nsx_format = {
    .name = "Blackrock NSx",
    .recognise = recognise,
    .seeks = true,
    .size = sizeof(Nsx),
    .open = open_nsx,
    .files = "*.ns[1-9]",
};
