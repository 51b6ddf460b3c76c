#include "formats/edf/header.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "formats/fields.h"
#include "formats/locale_numbers.h"
#include "formats/track.h"

enum { PART_BYTES = 256 }; /* of the fixed part, and of what each signal adds */

/* For a signal, `at` is where the field would be in a file of that one signal. */
typedef struct {
    size_t at;
    size_t width;
    const char *name;
} Field;

static const Field VARIANT = {192, 44, "variant"};
static const Field RECORD_COUNT = {236, 8, "number of records"};
static const Field RECORD_SECONDS = {244, 8, "record duration"};
static const Field SIGNAL_COUNT = {252, 4, "number of signals"};

static const Field LABEL = {0, 16, "label"};
static const Field TRANSDUCER = {16, 80, "transducer type"};
static const Field UNIT = {96, 8, "unit"};
static const Field PHYSICAL_MIN = {104, 8, "physical minimum"};
static const Field PHYSICAL_MAX = {112, 8, "physical maximum"};
static const Field DIGITAL_MIN = {120, 8, "digital minimum"};
static const Field DIGITAL_MAX = {128, 8, "digital maximum"};
static const Field SAMPLE_COUNT = {216, 8, "number of samples"};

/* One of `count` entries, whose fields are stored one field for all entries after another. */
typedef struct {
    const Input *input;
    const unsigned char *bytes;
    size_t count;
    size_t index;
} SignalHeader;

static const char *text_of(SignalHeader entry, Field field) {
    return field_text_latin1(entry.bytes + field.at * entry.count + field.width * entry.index,
                             field.width);
}

static Cell cell_of(SignalHeader entry, Field field) {
    const char *text = text_of(entry, field);
    return locale_number_cell(text, strlen(text),
                              strchr(text, ',') != NULL ? DECIMAL_COMMA : DECIMAL_POINT);
}

static bool number_of(SignalHeader entry, Field field, double *value, Error *err) {
    *value = cell_of(entry, field);
    return cell_is_number(*value) ||
           FAIL_IN(entry.input, err, "its EDF header is damaged: '%s' is not a %s",
                   text_of(entry, field), field.name);
}

static bool count_of(SignalHeader entry, Field field, double least, double most, double *value,
                     Error *err) {
    return number_of(entry, field, value, err) &&
           ((*value >= least && *value <= most && *value == floor(*value)) ||
            FAIL_IN(entry.input, err, "its %s is %g, and must be whole, from %.0f to %.0f",
                    field.name, *value, least, most));
}

static void read_scale(SignalHeader entry, Channel *channel) {
    const Interval physical = {cell_of(entry, PHYSICAL_MIN), cell_of(entry, PHYSICAL_MAX)};
    const Interval digital = {cell_of(entry, DIGITAL_MIN), cell_of(entry, DIGITAL_MAX)};
    channel->gain = (physical.to - physical.from) / (digital.to - digital.from);
    channel->offset = physical.from - digital.from * channel->gain;
    if (!isfinite(channel->offset) || channel->gain == 0) {
        *channel = channel_of_counts(entry.input, channel->name);
    }
}

static bool read_signal(SignalHeader entry, EdfSignal *signal, Error *err) {
    static const char *const annotations[] = {"edf annotations", "bdf annotations", NULL};
    Channel *channel = &signal->channel;
    *channel = (Channel){.name = text_of(entry, LABEL), .unit = text_of(entry, UNIT)};
    double count;
    if (!count_of(entry, SAMPLE_COUNT, 1, MAX_FRAME_BYTES, &count, err)) {
        return false;
    }
    signal->count = (size_t)count;
    if (name_among(channel->name, annotations)) {
        signal->content = EDF_ANNOTATIONS;
        return true;
    }
    read_scale(entry, channel);
    /* An export's events are all in its annotations. */
    channel->auxiliary = strcmp(text_of(entry, TRANSDUCER), "auxiliary") == 0;
    signal->content = channel_kind(channel, "") == CHANNEL_TRIGGER ? EDF_STATUS : EDF_SAMPLES;
    return true;
}

static bool read_signals(EdfHeader *header, const Input *input, Error *err) {
    const size_t count = header->signal_count;
    OWNED unsigned char *bytes = NEW(unsigned char, count *PART_BYTES);
    header->signals = NEW(EdfSignal, count);
    if (!input_read_at(input, PART_BYTES, bytes, count * PART_BYTES, err)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        EdfSignal *signal = &header->signals[i];
        if (!read_signal((SignalHeader){input, bytes, count, i}, signal, err)) {
            return false;
        }
        if (signal->content != EDF_ANNOTATIONS && !(header->record_seconds >= 1e-7)) {
            return FAIL_IN(input, err, "its records have samples, and last %g s",
                           header->record_seconds);
        }
        signal->offset = header->record_size;
        header->record_size += signal->count * header->sample_bytes;
    }
    return header->record_size <= MAX_FRAME_BYTES ||
           FAIL_IN(input, err, "its records are over the limit of %d MiB", MAX_FRAME_BYTES >> 20);
}

/* A writer that is still at work, or has crashed, leaves -1 or a count that is out of date. */
static bool count_records(EdfHeader *header, const Input *input, double promised, Error *err) {
    enum {
        TELLING_RECORDS = 16
    }; /* with fewer, a file that was cut short fits too often by chance */
    const size_t size = (size_t)(input->size - header->first_record);
    header->record_count = size / header->record_size;
    if (promised >= TELLING_RECORDS && size % header->record_size != 0 &&
        fmod((double)size, promised * (double)header->sample_bytes) == 0) {
        return FAIL_IN(
            input, err,
            "it is the size of %.0f records of %.0f bytes, but its header's signals make %zu",
            promised, (double)size / promised, header->record_size);
    }
    if (promised >= 0 && promised != (double)header->record_count) {
        input_warn(input,
                   "its header promises %.0f records; the %zu whole ones that it holds are read",
                   promised, header->record_count);
    } else if (size % header->record_size != 0) {
        input_warn(input, "it ends with part of a record, which is left out");
    }
    return true;
}

bool edf_header_read(EdfHeader *header, const Input *input, Error *err) {
    unsigned char bytes[PART_BYTES];
    const SignalHeader fixed = {input, bytes, 1, 0};
    double promised;
    double signal_count;
    if (!input_read_at(input, 0, bytes, sizeof bytes, err) ||
        !number_of(fixed, RECORD_COUNT, &promised, err) ||
        !number_of(fixed, RECORD_SECONDS, &header->record_seconds, err) ||
        !count_of(fixed, SIGNAL_COUNT, 1, MAX_CHANNELS, &signal_count, err)) {
        return false;
    }
    const char *variant = text_of(fixed, VARIANT);
    header->sample_bytes = bytes[0] == '0' ? 2 : 3;
    header->discontinuous = strncmp(variant, "EDF+D", 5) == 0 || strncmp(variant, "BDF+D", 5) == 0;
    header->signal_count = (size_t)signal_count;
    header->first_record = (off_t)((header->signal_count + 1) * PART_BYTES);
    return read_signals(header, input, err) && count_records(header, input, promised, err);
}
