#include "formats/blackrock/nsx_header.h"

#include "base/limits.h"
#include "base/memory.h"
#include "formats/blackrock/nsx_layout.h"
#include "formats/fields.h"

enum {
    OLD_HEADER_BYTES = 32, /* version 2.1 */
    OLD_AT_PERIOD = 24,
    OLD_AT_CHANNEL_COUNT = 28,

    PACKET_MARK = 1,
};

static bool is_old(const unsigned char *head, size_t size) {
    return field_starts(head, size, "NEURALSG");
}

bool nsx_recognise(const unsigned char *head, size_t size) {
    return is_old(head, size) || field_starts(head, size, "NEURALCD") ||
           field_starts(head, size, "BRSMPGRP");
}

size_t nsx_header_size(const unsigned char *head, size_t size) {
    const bool old = is_old(head, size);
    const size_t fixed = old ? OLD_HEADER_BYTES : NSX_HEADER_BYTES;
    const size_t count =
        size >= fixed ? field_u32(head + (old ? OLD_AT_CHANNEL_COUNT : NSX_AT_CHANNEL_COUNT)) : 0;
    return fixed + (count <= MAX_CHANNELS ? count : 0) * (old ? sizeof(uint32_t) : NSX_ENTRY_BYTES);
}

static Track *add_track(Recording *recording, uint32_t period, size_t channel_count, Error *err) {
    if (period == 0 || channel_count == 0 || channel_count > MAX_CHANNELS) {
        error_set(err, ERROR_DATA, "%s: its NSx header is damaged: period %u, %zu channels",
                  recording->reader.name, period, channel_count);
        return NULL;
    }
    return recording_add_track(recording, (double)NSX_BASE_RATE / period, SAMPLE_INT16);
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
    return true;
}

static bool read_channel(Track *track, const Input *input, const unsigned char *entry, Error *err) {
    const double digital_min = field_i16(entry + 22);
    const double digital_max = field_i16(entry + 24);
    const double analog_min = field_i16(entry + 26);
    const double analog_max = field_i16(entry + 28);
    if (!field_starts(entry, NSX_ENTRY_BYTES, "CC")) {
        return FAIL_IN(input, err, "the NSx header of channel %zu is damaged",
                       track->stored.channel_count + 1);
    }
    Channel channel = {.name = field_text_latin1(entry + 4, 16),
                       .unit = field_text_latin1(entry + 30, 16),
                       .gain = (analog_max - analog_min) / (digital_max - digital_min)};
    channel.offset =
        (analog_min * digital_max - analog_max * digital_min) / (digital_max - digital_min);
    /* Analog inputs are often renamed, but only they are in millivolts. */
    channel.auxiliary = strcmp(channel.unit, "mV") == 0 || strncmp(channel.name, "ainp", 4) == 0;
    if (channel.name[0] == '\0') {
        channel.name = intern_format("chan%u", field_u16(entry + 2));
    }
    const bool scaled = isfinite(channel.gain) && channel.gain != 0;
    track_add_channel(track, scaled ? channel : channel_of_counts(input, channel.name));
    return true;
}

static bool read_new_header(Recording *recording, NsxLayout *layout, Error *err) {
    const Input *input = recording->reader.input;
    unsigned char header[NSX_HEADER_BYTES];
    if (!input_read_at(input, 0, header, sizeof header, err)) {
        return false;
    }
    layout->stamp_size = header[0] == 'B' ? sizeof(uint64_t) : sizeof(uint32_t);
    layout->tick_rate = field_u32(header + NSX_AT_TICK_RATE);
    if (layout->tick_rate == 0) {
        return FAIL_IN(input, err, "its NSx header is damaged: it has no rate of time stamps");
    }
    const size_t count = field_u32(header + NSX_AT_CHANNEL_COUNT);
    Track *track = add_track(recording, field_u32(header + NSX_AT_PERIOD), count, err);
    if (track == NULL) {
        return false;
    }
    OWNED unsigned char *entries = NEW(unsigned char, count *NSX_ENTRY_BYTES);
    if (!input_read_at(input, sizeof header, entries, count * NSX_ENTRY_BYTES, err)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_channel(track, input, entries + i * NSX_ENTRY_BYTES, err)) {
            return false;
        }
    }
    layout->first_packet = (off_t)(NSX_HEADER_BYTES + count * NSX_ENTRY_BYTES);
    return true;
}

bool nsx_read_header(Recording *recording, const Nev *nev, NsxLayout *layout, Error *err) {
    Input *input = recording->reader.input;
    *layout = (NsxLayout){0};
    return input_fill(input, strlen("NEURALSG"), err) &&
           (is_old(input->bytes, input->count) ? read_old_header(recording, nev, err)
                                               : read_new_header(recording, layout, err));
}

size_t nsx_packet_header_size(const NsxLayout *layout) {
    return 1 + layout->stamp_size + sizeof(uint32_t);
}

bool nsx_read_packet(const NsxLayout *layout, const Input *input, off_t offset, NsxPacket *packet,
                     Error *err) {
    unsigned char header[NSX_PACKET_HEADER_BYTES] = {0};
    const size_t size = size_min(nsx_packet_header_size(layout), (size_t)(input->size - offset));
    if (!input_read_at(input, offset, header, size, err)) {
        return false;
    }
    const bool wide = layout->stamp_size == sizeof(uint64_t);
    *packet = (NsxPacket){.marked = header[0] == PACKET_MARK,
                          .tick = wide ? field_u64(header + 1) : field_u32(header + 1),
                          .count = field_u32(header + 1 + layout->stamp_size)};
    return true;
}
