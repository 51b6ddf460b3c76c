/* Blackrock NEV 2.1 to 3.0: digital events, comments and the spikes of sorted units. */
#include "formats/blackrock/nev.h"

#include "base/memory.h"
#include "base/path.h"
#include "formats/blackrock/ptp_clock.h"
#include "formats/fields.h"

enum {
    HEADER_BYTES = 336,
    AT_HEADERS_SIZE = 12,
    AT_PACKET_SIZE = 16,
    AT_TICK_RATE = 20,
    AT_ENTRY_COUNT = 332,
    ENTRY_BYTES = 32,
    MOST_ENTRIES = 1 << 16,
    MOST_PACKET_BYTES = 1 << 16,

    PACKET_DIGITAL = 0,
    PACKET_COMMENT = 0xffff,
    REASON_SERIAL = 0x80,
    CHARSET_UTF16 = 1,
    CHARSET_TRACKING = 255,
};

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    return field_starts(head, size, "NEURALEV") || field_starts(head, size, "BREVENTS");
}

static void read_entry(Nev *nev, const unsigned char *entry) {
    /* An analog input's 152,588 nV a count overflows its 16 bits. */
    enum { OVERFLOWED_NANOVOLTS = 21516 };
    static const double analog_microvolts = 5e6 / 32767;
    Electrode electrode = {.id = field_u16(entry + 8)};
    if (field_starts(entry, ENTRY_BYTES, "NEUEVWAV")) {
        const unsigned nanovolts = field_u16(entry + 12);
        electrode.analog_input = nanovolts == OVERFLOWED_NANOVOLTS;
        electrode.gain = electrode.analog_input ? analog_microvolts : nanovolts / 1000.0;
    } else if (field_starts(entry, ENTRY_BYTES, "NEUEVLBL")) {
        electrode.name = field_text_latin1(entry + 10, 16);
    } else {
        return;
    }
    nev->electrodes[nev->electrode_count++] = electrode;
}

bool nev_read_headers(Nev *nev, Error *err) {
    Input *input = nev->input;
    if (!input_fill(input, HEADER_BYTES, err)) {
        return false;
    }
    if (input->count < HEADER_BYTES || !recognise(input->bytes, input->count, NULL)) {
        return FAIL_IN(input, err, "it does not start with a whole NEV header");
    }
    const size_t size = field_u32(input->bytes + AT_HEADERS_SIZE);
    const size_t entries = field_u32(input->bytes + AT_ENTRY_COUNT);
    nev->stamp_size = input->bytes[0] == 'B' ? sizeof(uint64_t) : sizeof(uint32_t);
    nev->packet_size = field_u32(input->bytes + AT_PACKET_SIZE);
    nev->tick_rate = field_u32(input->bytes + AT_TICK_RATE);
    if (entries > MOST_ENTRIES || size != HEADER_BYTES + entries * ENTRY_BYTES ||
        nev->packet_size < nev->stamp_size + 8 || nev->packet_size > MOST_PACKET_BYTES ||
        nev->tick_rate == 0) {
        return FAIL_IN(input, err, "its NEV header is damaged");
    }
    if (!input_fill(input, size, err)) {
        return false;
    }
    if (input->count < size) {
        return FAIL_IN(input, err, "it ends inside its NEV header");
    }
    nev->electrodes = NEW(Electrode, entries);
    for (size_t i = 0; i < entries; i++) {
        read_entry(nev, input->bytes + HEADER_BYTES + i * ENTRY_BYTES);
    }
    input_consume(input, size);
    return true;
}

const char *nev_path_beside(const Input *nsx) {
    const char *path = path_with_extension(nsx->name, "nev");
    return path != nsx->name && path_exists(path) ? path : NULL;
}

bool nev_open_beside(Nev *nev, const Input *nsx, Error *err) {
    const char *path = nev_path_beside(nsx);
    if (path == NULL) {
        return true;
    }
    nev->input = input_open(path, NULL, err);
    return nev->input != NULL && nev_read_headers(nev, err);
}

void nev_close(Nev *nev) {
    input_close(nev->input);
    free(nev->electrodes);
}

Electrode nev_electrode(const Nev *nev, uint32_t id) {
    Electrode found = {0};
    for (size_t i = 0; i < nev->electrode_count; i++) {
        const Electrode *entry = &nev->electrodes[i];
        if (entry->id == id && entry->name != NULL) {
            found.name = entry->name;
        } else if (entry->id == id) {
            found.gain = entry->gain;
            found.analog_input = entry->analog_input;
        }
    }
    return found;
}

/* `body` starts at the packet's id. False for a packet that is not an event. */
static bool read_event(const unsigned char *body, size_t size, Event *event) {
    enum { AT_KIND = 2, AT_VALUE = 4, AT_TEXT = 8 };
    const unsigned id = field_u16(body);
    if (id == PACKET_DIGITAL) {
        event->label = field_u16(body + AT_VALUE);
        event->source = (body[AT_KIND] & REASON_SERIAL) != 0 ? "serial" : "digital";
        return true;
    }
    if (id != PACKET_COMMENT || body[AT_KIND] == CHARSET_TRACKING) {
        return false;
    }
    const char *text = (body[AT_KIND] == CHARSET_UTF16 ? field_text_utf16 : field_text_latin1)(
        body + AT_TEXT, size - AT_TEXT);
    event->label = cell_of_text(text);
    event->source = "comment";
    return true;
}

/* Packets are only roughly in order, whereas a reset falls back to near zero. */
static bool is_reset(double latest, double time) {
    return time < latest - NEV_DISORDER_SECONDS && time < latest / 2;
}

bool nev_read_packet(const Nev *nev, NevCursor *cursor, uint64_t zero, Event *event) {
    const unsigned char *packet = nev->input->bytes;
    const bool wide = nev->stamp_size == sizeof(uint64_t);
    const uint64_t tick = wide ? field_u64(packet) : field_u32(packet);
    if (tick == (wide ? UINT64_MAX : UINT32_MAX)) { /* it continues the packet before */
        return false;
    }
    const double counted = (double)tick / nev->tick_rate;
    if (is_reset(cursor->latest, counted)) {
        *cursor = (NevCursor){.clock = cursor->clock + 1};
    }
    cursor->latest = counted > cursor->latest ? counted : cursor->latest;
    *event =
        (Event){.clock = cursor->clock, .time = (double)(int64_t)(tick - zero) / nev->tick_rate};
    return read_event(packet + nev->stamp_size, nev->packet_size - nev->stamp_size, event);
}

/* What a NEV holds, on the clocks that its own resets number. */
typedef struct {
    Events *events;
    Catalogue *clocks;
    Spikes *spikes; /* NULL when they are not wanted */
    const Selection *selection;
    Dictionary units; /* the electrode, unit and clock of each train */
} NevContent;

/* Unit 0 has the crossings that were not sorted, and 255 the noise. */
static void add_spike(const Nev *nev, NevContent *content, Event when) {
    enum { LAST_ELECTRODE = 10000, LAST_UNIT = 16 };
    const unsigned char *body = nev->input->bytes + nev->stamp_size;
    const unsigned electrode = field_u16(body);
    const unsigned unit = body[2];
    if (electrode == PACKET_DIGITAL || electrode > LAST_ELECTRODE || unit == 0 ||
        unit > LAST_UNIT || isnan(when.time)) {
        return;
    }
    Spikes *spikes = content->spikes;
    const int64_t key[] = {electrode, unit, when.clock};
    const size_t train = dictionary_add(&content->units, key, sizeof key);
    if (train == spikes->count) {
        spikes_add_train(spikes, cell_label(intern_format("chan%u_unit%u", electrode, unit)),
                         when.clock);
    }
    spike_train_add(&spikes->trains[train], content->selection, &when.time, 1);
}

static NevContent content_for(Recording *recording, Events *events, Catalogue *clocks) {
    const Selection *selection = &recording->reader.options.selection;
    return (NevContent){events, clocks, spikes_are_wanted(selection) ? &recording->spikes : NULL,
                        selection};
}

static void content_free(NevContent *content) {
    dictionary_free(&content->units);
}

static bool read_packets(const Nev *nev, uint64_t zero, NevContent *content, Error *err) {
    Catalogue *clocks = content->clocks;
    Input *input = nev->input;
    NevCursor cursor = {.clock = 1};
    for (; input_fill(input, nev->packet_size, err); input_consume(input, nev->packet_size)) {
        if (input->count < nev->packet_size) {
            if (input->count > 0) {
                input_warn(input, "its last packet is cut short, and is left out");
            }
            catalogue_cover(clocks, cursor.clock, (Interval){0, cursor.latest});
            return true;
        }
        const NevCursor before = cursor;
        Event event = {.time = NAN};
        if (nev_read_packet(nev, &cursor, zero, &event)) {
            events_add(content->events, event);
        } else if (content->spikes != NULL) {
            add_spike(nev, content, event);
        }
        if (cursor.clock > before.clock) {
            catalogue_cover(clocks, before.clock, (Interval){0, before.latest});
        }
    }
    return false;
}

bool nev_add_events(const Nev *nev, uint64_t zero, Recording *recording, Error *err) {
    OWNED_BY(events_free) Events events = {0};
    OWNED_BY(catalogue_free) Catalogue own = {0};
    OWNED_BY(content_free) NevContent content = content_for(recording, &events, &own);
    if (!read_packets(nev, zero, &content, err)) {
        return false;
    }
    const Catalogue *catalogue = &recording->reader.catalogue;
    const int64_t surplus = catalogue_last_clock(&own) - catalogue_last_clock(catalogue);
    size_t ambiguous = 0;
    while (events.count > 0) {
        Event event = events_remove_first(&events);
        if (surplus != 0) {
            const Interval instant = {event.time, event.time};
            event.clock = surplus < 0 ? catalogue_clock_of(catalogue, instant) : 0;
        }
        ambiguous += event.clock == 0;
        events_add(&recording->events, event);
    }
    if (surplus != 0) {
        spikes_find_clocks(&recording->spikes, surplus < 0 ? catalogue : &(Catalogue){0});
    }
    if (ambiguous > 0) {
        input_warn(nev->input,
                   "its clock resets are not those of the signal, so %zu events have no %s",
                   ambiguous, CLOCK_COLUMN);
    }
    recording->has_events = true;
    return true;
}

static bool find_zero(const Reader *reader, const Nev *nev, uint64_t *zero, Error *err) {
    const bool ptp = nev->tick_rate == PTP_TICK_RATE && nev->stamp_size == sizeof *zero;
    if (!input_fill(nev->input, nev->packet_size, err)) {
        return false;
    }
    *zero = ptp && nev->input->count >= nev->packet_size
                ? ptp_zero(reader, field_u64(nev->input->bytes))
                : 0;
    return true;
}

static bool open_nev(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    recording->has_events = true;
    Nev nev = {.input = reader->input};
    OWNED_BY(content_free)
    NevContent content = content_for(recording, &recording->events, &reader->catalogue);
    uint64_t zero;
    const bool read = nev_read_headers(&nev, err) && find_zero(reader, &nev, &zero, err) &&
                      read_packets(&nev, zero, &content, err);
    free(nev.electrodes);
    return read && recording_start(recording, err);
}

const Format nev_format = {
    .name = "Blackrock NEV",
    .recognise = recognise,
    .size = sizeof(Recording),
    .open = open_nev,
};
