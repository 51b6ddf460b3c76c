/* pyPhotometry's .ppd: a 16-bit size, a JSON header, and then a word for each analog input in turn.
 * The top 15 bits of a word are its sample, and the lowest is a digital input. */
#include "base/json.h"
#include "formats/fields.h"
#include "formats/recording.h"

enum { SIZE_BYTES = 2, MOST_INPUTS = 16 };
static const double BLOCK_MS = 10000; /* a second of samples would be too few for a frame */
static const uint64_t LOWEST_BITS = 0x0001000100010001; /* of four words */

typedef struct {
    Recording recording;
    size_t words;      /* for each sample: 2 if the dark before each pulse of light is saved too */
    size_t line_count; /* of digital inputs */
    bool begun;
    uint32_t lines; /* their latest state */
    int16_t *rows;
} Ppd;

static void take_lines(Ppd *self, const unsigned char *words, size_t row) {
    const Track *track = self->recording.tracks;
    uint32_t lines = 0;
    for (size_t line = 0; line < self->line_count; line++) {
        lines |= (words[line * self->words * sizeof(uint16_t)] & 1U) << line;
    }
    if (self->begun && lines != self->lines) {
        const Event event = {
            .clock = 1, .time = block_time(&track->run, &track->stored, row), .source = "digital"};
        events_add_edges(&self->recording.events, event, self->lines, lines,
                         self->recording.reader.options.selection.words);
    }
    self->lines = lines;
    self->begun = true;
}

/* Whether any word of these has another lowest bit than the word a row before it. Four are compared
 * at a time. */
static bool lines_change(const unsigned char *bytes, size_t size, size_t row_size) {
    uint64_t changes = 0;
    for (size_t at = 0; at < size; at += sizeof changes) {
        changes |= field_u64(bytes + at) ^ field_u64(bytes + at - row_size);
    }
    return (changes & LOWEST_BITS) != 0;
}

static void take_edges(Ppd *self, const unsigned char *bytes, size_t count, size_t row_size) {
    enum { STEP = 64 };
    for (size_t first = 0; first < count; first += STEP) {
        const size_t end = size_min(first + STEP, count);
        if (first == 0 || end < first + STEP ||
            lines_change(bytes + first * row_size, STEP * row_size, row_size)) {
            for (size_t row = first; row < end; row++) {
                take_lines(self, bytes + row * row_size, row);
            }
        }
    }
}

static void take_samples(const Ppd *self, const unsigned char *words, size_t count,
                         int16_t *samples) {
    enum { AT_ONCE = sizeof(uint64_t) / sizeof(uint16_t) };
    size_t i = 0;
    for (; self->words == 1 && i + AT_ONCE <= count; i += AT_ONCE) {
        const uint64_t shifted = (field_u64(words + i * sizeof(uint16_t)) & ~LOWEST_BITS) >> 1;
        memcpy(samples + i, &shifted, sizeof shifted);
    }
    for (const size_t step = self->words * sizeof(uint16_t); i < count; i++) {
        const int dark = self->words > 1 ? field_u16(words + i * step + sizeof(uint16_t)) >> 1 : 0;
        samples[i] = (int16_t)((field_u16(words + i * step) >> 1) - dark);
    }
}

static bool advance(Recording *recording, Error *err) {
    Ppd *self = (Ppd *)recording;
    Input *input = recording->reader.input;
    Track *track = recording->tracks;
    const size_t size = self->words * signal_row_size(&track->stored);
    if (!input_fill(input, size, err)) {
        return false;
    }
    const size_t count = input->count / size;
    RESIZE(self->rows, count * track->stored.channel_count);
    take_samples(self, input->bytes, count * track->stored.channel_count, self->rows);
    take_edges(self, input->bytes, count, size);
    input_consume(input, count * size);
    track_offer_stored(track, self->rows, count);
    recording->reader.progress = input_progress(input);
    recording->ended = count == 0;
    return true;
}

static void release(Recording *recording) {
    free(((Ppd *)recording)->rows);
}

/* From version 1.1, the pulsed modes leave it to the reader to subtract the dark. */
static bool saves_dark(const json_t *header) {
    return strverscmp(json_text(header, "version"), "1.1") >= 0 &&
           strstr(json_text(header, "mode"), "pulsed") != NULL;
}

/* Before version 1.0 there are two of each. */
static double count_of(const json_t *header, const char *key) {
    return json_member(header, key) != NULL ? json_number(header, key) : 2;
}

static bool add_track(Ppd *self, const json_t *header, Error *err) {
    const double inputs = count_of(header, "n_analog_signals");
    const double lines = count_of(header, "n_digital_signals");
    const double volts = json_as_number(json_item(header, "volts_per_division", 0));
    const double rate = json_number(header, "sampling_rate");
    if (!(inputs >= 1 && inputs <= MOST_INPUTS && lines >= 0 && volts > 0 && rate > 0)) {
        return FAIL(
            err, "its header lacks a sound sampling_rate, volts_per_division or number of signals");
    }
    self->words = saves_dark(header) ? 2 : 1;
    self->line_count = (size_t)fmin(lines, inputs);
    Track *track = recording_add_track(&self->recording, rate, SAMPLE_INT16);
    for (size_t i = 0; i < (size_t)inputs; i++) {
        /* The third signal comes in by the first input. */
        const double own = json_as_number(json_item(header, "volts_per_division", i));
        track_add_channel(track, (Channel){.name = intern_format("analog_%zu", i + 1),
                                           .unit = "V",
                                           .gain = own > 0 ? own : volts});
    }
    return true;
}

static bool open_ppd(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    Input *input = reader->input;
    recording->advance = advance;
    recording->release = release;
    recording->has_events = true;
    reader->options.block_ms =
        isnan(reader->options.block_ms) ? BLOCK_MS : reader->options.block_ms;
    const size_t size = field_u16(input->bytes);
    if (!input_fill(input, SIZE_BYTES + size, err)) {
        return false;
    }
    if (input->count < SIZE_BYTES + size) {
        return FAIL_IN(input, err, "it ends inside its header");
    }
    OWNED_BY(json_release) json_t *header = json_parse(input->bytes + SIZE_BYTES, size, err);
    if (header == NULL || !add_track((Ppd *)reader, header, err)) {
        return FAIL_WITHIN(err, "%s", input->name);
    }
    input_consume(input, SIZE_BYTES + size);
    return recording_start(recording, err);
}

/* The header is under 2 KB, so the second byte is none that text has. */
static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    return size > SIZE_BYTES && head[1] < '\t' && !options->raw &&
           field_starts(head + SIZE_BYTES, size - SIZE_BYTES, "{\"");
}

const Format ppd_format = {
    .name = "pyPhotometry",
    .recognise = recognise,
    .files = "*.ppd",
    .follows = true,
    .is_binary = true,
    .size = sizeof(Ppd),
    .open = open_ppd,
};
