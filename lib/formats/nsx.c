/* Blackrock NSx 2.1 to 3.0, with the events of the NEV beside it. */
#include "base/limits.h"
#include "base/memory.h"
#include "formats/array_store.h"
#include "formats/fields.h"
#include "formats/interleaved.h"
#include "formats/nev.h"
#include "formats/nsx_ptp.h"

enum {
    BASE_RATE = 30000, /* Hz; a file gives its rate as a period of this */

    OLD_HEADER_BYTES = 32, /* version 2.1 */
    OLD_AT_PERIOD = 24,
    OLD_AT_CHANNEL_COUNT = 28,

    HEADER_BYTES = 314,
    AT_PERIOD = 286,
    AT_TICK_RATE = 290,
    AT_CHANNEL_COUNT = 310,
    ENTRY_BYTES = 66,

    PACKET_MARK = 1,
    MOST_PACKET_HEADER_BYTES = 13,
};

/* A packet of samples. */
typedef struct {
    off_t offset; /* of its samples */
    size_t count;
    double time;
    bool cut; /* the file ends inside it */
} Packet;

typedef struct {
    Recording recording;
    size_t stamp_size; /* bytes */
    double tick_rate;  /* Hz */
    uint64_t zero;     /* the time stamp of time 0 */
    Packet latest;
} Nsx;

static Track *add_track(Recording *recording, uint32_t period, size_t channel_count, Error *err) {
    if (period == 0 || channel_count == 0 || channel_count > MAX_CHANNELS) {
        error_set(err, ERROR_DATA, "%s: its NSx header is damaged: period %u, %zu channels",
                  recording->reader.name, period, channel_count);
        return NULL;
    }
    return recording_add_track(recording, (double)BASE_RATE / period, SAMPLE_INT16);
}

static Channel old_channel(const Nev *nev, uint32_t id) {
    enum { FIRST_ANALOG_ID = 129 };
    const Electrode electrode = nev_electrode(nev, id);
    Channel channel = {.name = electrode.name,
                       .unit = electrode.gain > 0 ? "uV" : "counts",
                       .gain = electrode.gain > 0 ? electrode.gain : 1,
                       .auxiliary = electrode.analog_input};
    if (channel.name == NULL || channel.name[0] == '\0') {
        channel.name = electrode.analog_input && id >= FIRST_ANALOG_ID
                           ? intern_format("ainp%u", id - FIRST_ANALOG_ID + 1)
                           : intern_format("chan%u", id);
    }
    return channel;
}

/* Version 2.1 has no gains, no packets and no start time. */
static bool read_old_header(Recording *recording, const Nev *nev, Error *err) {
    Input *input = recording->reader.input;
    unsigned char header[OLD_HEADER_BYTES];
    if (!input_read_at(input, 0, header, sizeof header, err)) {
        return false;
    }
    const size_t count = field_u32(header + OLD_AT_CHANNEL_COUNT);
    Track *track = add_track(recording, field_u32(header + OLD_AT_PERIOD), count, err);
    if (track == NULL) {
        return false;
    }
    const size_t size = count * sizeof(uint32_t);
    OWNED unsigned char *ids = NEW(unsigned char, size);
    if (!input_read_at(input, sizeof header, ids, size, err) ||
        !input_fill(input, sizeof header + size, err)) {
        return false;
    }
    input_consume(input, sizeof header + size);
    for (size_t i = 0; i < count; i++) {
        const Channel channel = old_channel(nev, field_u32(ids + i * sizeof(uint32_t)));
        if (strcmp(channel.unit, "counts") == 0) {
            input_warn(input,
                       "NSx 2.1 keeps its gains in the NEV; without them, values are counts");
        }
        track_add_channel(track, channel);
    }
    recording->advance = interleaved_advance;
    return true;
}

static bool read_channel(Track *track, const Input *input, const unsigned char *entry, Error *err) {
    const double digital_min = field_i16(entry + 22);
    const double digital_max = field_i16(entry + 24);
    const double analog_min = field_i16(entry + 26);
    const double analog_max = field_i16(entry + 28);
    if (!field_starts(entry, ENTRY_BYTES, "CC") || digital_min == digital_max) {
        return FAIL_IN(input, err, "the NSx header of channel %zu is damaged",
                       track->stored.channel_count + 1);
    }
    Channel channel = {.name = field_text(entry + 4, 16),
                       .unit = field_text(entry + 30, 16),
                       .gain = (analog_max - analog_min) / (digital_max - digital_min)};
    channel.offset =
        (analog_min * digital_max - analog_max * digital_min) / (digital_max - digital_min);
    /* Analog inputs are often renamed, but only they are in millivolts. */
    channel.auxiliary = strcmp(channel.unit, "mV") == 0 || strncmp(channel.name, "ainp", 4) == 0;
    if (channel.name[0] == '\0') {
        channel.name = intern_format("chan%u", field_u16(entry + 2));
    }
    track_add_channel(track, channel);
    return true;
}

static size_t packet_header_size(const Nsx *nsx) {
    return 1 + nsx->stamp_size + sizeof(uint32_t);
}

/* Whether a packet starts at `offset`, as opposed to samples whose first byte looks like its mark.
 */
static bool packet_follows(const Nsx *nsx, off_t offset, bool *follows, Error *err) {
    const Input *input = nsx->recording.reader.input;
    const size_t row_size = signal_row_size(&nsx->recording.tracks[0].stored);
    const size_t size = packet_header_size(nsx);
    const size_t rest = (size_t)(input->size - offset);
    unsigned char header[MOST_PACKET_HEADER_BYTES] = {0};
    if (!input_read_at(input, offset, header, size_min(size, rest), err)) {
        return false;
    }
    const bool fits = size + field_u32(header + 1 + nsx->stamp_size) * row_size <= rest;
    *follows = header[0] == PACKET_MARK && (fits || rest % row_size != 0);
    return true;
}

/* After a crash, the count of the last packet can be zero or too large. */
static bool count_rows(const Nsx *nsx, size_t row_size, Packet *packet, Error *err) {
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
    const size_t size = packet_header_size(nsx);
    unsigned char header[MOST_PACKET_HEADER_BYTES];
    Packet packet = {.offset = nsx->latest.offset + (off_t)(nsx->latest.count * row_size),
                     .cut = nsx->latest.cut};
    while (packet.count == 0 && !packet.cut && packet.offset + (off_t)size <= input->size) {
        if (!input_read_at(input, packet.offset, header, size, err)) {
            return false;
        }
        if (header[0] != PACKET_MARK) {
            return FAIL_IN(input, err, "it is damaged: no packet starts at byte %jd",
                           (intmax_t)packet.offset);
        }
        const bool wide = nsx->stamp_size == sizeof(uint64_t);
        const uint64_t tick = wide ? field_u64(header + 1) : field_u32(header + 1);
        packet.time = (double)(int64_t)(tick - nsx->zero) / nsx->tick_rate;
        packet.count = field_u32(header + 1 + nsx->stamp_size);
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
    const Packet *packet = &nsx->latest;
    track->store = array_store_of_int16(track);
    for (nsx->latest = (Packet){.offset = first_packet}; next_packet(nsx, err);) {
        if (packet->count == 0) {
            return true;
        }
        array_store_add(track->store, input, packet->offset, packet->count);
        store_place(track->store, track->stored.rate, packet->count, packet->time);
    }
    return false;
}

/* A PTP clock counts from 1970, where a double cannot tell nanoseconds apart. */
static bool index_samples(Nsx *nsx, Track *track, off_t first_packet, Error *err) {
    Reader *reader = &nsx->recording.reader;
    unsigned char header[MOST_PACKET_HEADER_BYTES] = {0};
    if (nsx->tick_rate == PTP_TICK_RATE && nsx->stamp_size == sizeof(uint64_t) &&
        first_packet + (off_t)sizeof header <= reader->input->size &&
        !input_read_at(reader->input, first_packet, header, sizeof header, err)) {
        return false;
    }
    nsx->zero = field_u64(header + 1);
    return field_u32(header + 1 + sizeof(uint64_t)) == 1
               ? ptp_index(reader, track, first_packet, nsx->zero, err)
               : index_packets(nsx, track, first_packet, err);
}

static bool read_header(Nsx *nsx, Error *err) {
    Recording *recording = &nsx->recording;
    const Input *input = recording->reader.input;
    unsigned char header[HEADER_BYTES];
    if (!input_read_at(input, 0, header, sizeof header, err)) {
        return false;
    }
    nsx->stamp_size = header[0] == 'B' ? sizeof(uint64_t) : sizeof(uint32_t);
    nsx->tick_rate = field_u32(header + AT_TICK_RATE);
    if (nsx->tick_rate == 0) {
        return FAIL_IN(input, err, "its NSx header is damaged: it has no rate of time stamps");
    }
    const size_t count = field_u32(header + AT_CHANNEL_COUNT);
    Track *track = add_track(recording, field_u32(header + AT_PERIOD), count, err);
    if (track == NULL) {
        return false;
    }
    OWNED unsigned char *entries = NEW(unsigned char, count *ENTRY_BYTES);
    if (!input_read_at(input, sizeof header, entries, count * ENTRY_BYTES, err)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_channel(track, input, entries + i * ENTRY_BYTES, err)) {
            return false;
        }
    }
    if (!index_samples(nsx, track, (off_t)(HEADER_BYTES + count * ENTRY_BYTES), err)) {
        return false;
    }
    recording_cover(recording, track);
    return true;
}

static bool open_nsx(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    Input *input = reader->input;
    OWNED_BY(nev_close) Nev nev = {0};
    if (!input_fill(input, strlen("NEURALSG"), err) || !nev_open_beside(&nev, input, err)) {
        return false;
    }
    const bool old = field_starts(input->bytes, input->count, "NEURALSG");
    return (old ? read_old_header(recording, &nev, err) : read_header((Nsx *)reader, err)) &&
           (nev.input == NULL || nev_add_events(&nev, ((Nsx *)reader)->zero, recording, err)) &&
           recording_start(recording, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    return field_starts(head, size, "NEURALSG") || field_starts(head, size, "NEURALCD") ||
           field_starts(head, size, "BRSMPGRP");
}

const Format nsx_format = {
    .recognise = recognise, .seeks = true, .size = sizeof(Nsx), .open = open_nsx};
