/* EDF, EDF+ and BDF: a track for each rate, and events from annotations and Status. */
#include "base/memory.h"
#include "formats/edf/header.h"
#include "formats/fields.h"
#include "formats/planar.h"
#include "formats/recording.h"
#include "formats/stamps.h"

/* What separates the parts of a list of annotations: +ONSET 21 DURATION 20 TEXT 20 TEXT 20 NUL. */
enum { BEFORE_DURATION = 21, AFTER_TEXT = 20 };

/* The signals that make up a track. */
typedef struct {
    size_t count;    /* samples of each in a record */
    size_t *offsets; /* of each in a record */
    unsigned char *rows;
} Group;

/* The record at which a stretch starts. */
typedef struct {
    size_t record;
    double time;
} Start;

typedef struct {
    Recording recording;
    EdfHeader header;
    Group *groups; /* one for each track */
    double *codes; /* the latest value of each signal that is a Status */
    bool has_codes;
    double zero; /* the first record's time stamp, which is the part of a second it starts at */
    size_t start_count;
    size_t start_capacity;
    Start *starts;

    size_t stretch; /* the one being read */
    size_t record;  /* the next to read */
    unsigned char *records;
} EdfReader;

static double record_time(const EdfReader *edf, const Start *start, size_t record) {
    return start->time + (double)(record - start->record) * edf->header.record_seconds;
}

static void add_start(EdfReader *edf, size_t record, double time) {
    RESERVE(edf->starts, edf->start_capacity, edf->start_count + 1);
    edf->starts[edf->start_count++] = (Start){record, time};
}

static double highest_rate(const EdfReader *edf) {
    double rate = 0;
    for (size_t i = 0; i < edf->recording.track_count; i++) {
        rate = fmax(rate, edf->recording.tracks[i].stored.rate);
    }
    return rate;
}

static bool take_time_stamp(EdfReader *edf, size_t record, double stamp, Error *err) {
    if (record == 0) {
        edf->zero = edf->recording.track_count > 0 ? stamp : 0;
    }
    if (record == 0 || !edf->header.discontinuous) {
        return true;
    }
    const double time = stamp - edf->zero;
    const double late = time - record_time(edf, &edf->starts[edf->start_count - 1], record);
    const StampRule rule = stamps_of_packets(highest_rate(edf));
    if (stamp_step(&rule, late) == STEP_PAUSE) {
        add_start(edf, record, time);
    }
    return stamp_step(&rule, late) != STEP_RESET ||
           FAIL_IN(edf->recording.reader.input, err,
                   "record %zu starts before the end of the one before it", record + 1);
}

/* Reads the onset and duration at the start of a list. Returns its texts, or NULL if it is bad. */
static const char *read_timing(const char *list, Event *event) {
    static const char ends[] = {BEFORE_DURATION, AFTER_TEXT, '\0'};
    size_t size = strcspn(list, ends);
    if (!number_parse(list, size, &event->time)) {
        return NULL;
    }
    list += size;
    if (*list == BEFORE_DURATION) {
        size = strcspn(++list, ends);
        if (size > 0 && !number_parse(list, size, &event->duration)) {
            return NULL;
        }
        list += size;
    }
    return *list == AFTER_TEXT ? list + 1 : NULL;
}

static void add_annotations(EdfReader *edf, const char *texts, Event event) {
    event.time -= edf->zero;
    while (*texts != '\0') {
        const size_t size = strcspn(texts, (const char[]){AFTER_TEXT, '\0'});
        if (size > 0) {
            event.label = field_label((const unsigned char *)texts, size);
            events_add(&edf->recording.events, event);
        }
        /* MNE's mark of what is not to be analysed. */
        if (strncmp(texts, "BAD_", strlen("BAD_")) == 0) {
            invalid_times_add(&edf->recording.invalid,
                              (Interval){event.time, event.time + event.duration}, EVERY_CHANNEL);
        }
        texts += size + (texts[size] != '\0');
    }
}

/* The first list of a record's first annotation signal tells when the record starts. */
static bool read_annotations(EdfReader *edf, size_t record, const EdfSignal *signal, bool *stamped,
                             Error *err) {
    const EdfHeader *header = &edf->header;
    const Input *input = edf->recording.reader.input;
    const size_t size = signal->count * header->sample_bytes;
    char *bytes = (char *)RESIZE(edf->records, size + 1);
    bytes[size] = '\0';
    const off_t offset =
        header->first_record + (off_t)(record * header->record_size + signal->offset);
    if (!input_read_at(input, offset, bytes, size, err)) {
        return false;
    }
    for (char *list = bytes; list < bytes + size && *list != '\0'; list += strlen(list) + 1) {
        Event event = {.clock = 1, .source = "annotation"};
        const char *texts = read_timing(list, &event);
        if (texts == NULL) {
            input_warn(input, "it has damaged annotations, which are left out");
            break;
        }
        if (!*stamped && *texts == AFTER_TEXT && !take_time_stamp(edf, record, event.time, err)) {
            return false;
        }
        *stamped |= *texts == AFTER_TEXT;
        add_annotations(edf, texts, event);
    }
    return true;
}

/* Any record may hold an annotation of any time, so all are read before the samples. */
static bool read_all_annotations(EdfReader *edf, Error *err) {
    const EdfHeader *header = &edf->header;
    OWNED const EdfSignal **annotated = NEW(const EdfSignal *, header->signal_count);
    size_t count = 0;
    for (size_t i = 0; i < header->signal_count; i++) {
        edf->recording.has_events |= header->signals[i].content != EDF_SAMPLES;
        edf->recording.events_in_samples |= header->signals[i].content == EDF_STATUS;
        if (header->signals[i].content == EDF_ANNOTATIONS) {
            annotated[count++] = &header->signals[i];
        }
    }
    add_start(edf, 0, 0);
    for (size_t record = 0; record < header->record_count; record++) {
        bool stamped = false;
        for (size_t i = 0; i < count; i++) {
            if (!read_annotations(edf, record, annotated[i], &stamped, err)) {
                return false;
            }
        }
        if (header->discontinuous && !stamped) {
            return FAIL_IN(edf->recording.reader.input, err,
                           "it is discontinuous, and record %zu has no time stamp", record + 1);
        }
    }
    return true;
}

/* BDF has the code in the low 16 bits, and flags above. EDF scales it like any other signal, and a
 * word whose top line is high comes out negative. */
static double status_code(const EdfHeader *header, const Channel *channel, uint16_t stored) {
    if (header->sample_bytes > sizeof stored) {
        return stored;
    }
    const double code = round((int16_t)stored * channel->gain + channel->offset);
    return code < 0 ? code + (UINT16_MAX + 1) : fabs(code);
}

/* Status may idle at any value, so each change is an event. */
static void add_status_events(EdfReader *edf, size_t index, size_t record_count) {
    const EdfHeader *header = &edf->header;
    const EdfSignal *signal = &header->signals[index];
    const Start *start = &edf->starts[edf->stretch];
    const double rate = (double)signal->count / header->record_seconds;
    const uint16_t first = field_u16(edf->records + signal->offset);
    double code = edf->has_codes ? edf->codes[index] : status_code(header, &signal->channel, first);
    uint16_t stored = (uint16_t)~first;
    for (size_t r = 0; r < record_count; r++) {
        const unsigned char *sample = edf->records + r * header->record_size + signal->offset;
        for (size_t i = 0; i < signal->count; i++, sample += header->sample_bytes) {
            if (field_u16(sample) == stored) {
                continue;
            }
            stored = field_u16(sample);
            const double before = code;
            code = status_code(header, &signal->channel, stored);
            const size_t row = (edf->record + r - start->record) * signal->count + i;
            if (code != before) {
                events_add(&edf->recording.events, (Event){.clock = 1,
                                                           .time = start->time + (double)row / rate,
                                                           .label = code,
                                                           .source = signal->channel.name});
            }
        }
    }
    edf->codes[index] = code;
}

static void offer_records(EdfReader *edf, Track *track, Group *group, size_t record_count) {
    const Signal *chosen = &track->stream->signal;
    const size_t size = group->count * signal_row_size(chosen);
    OWNED const unsigned char **planes = NEW(const unsigned char *, chosen->channel_count);
    RESIZE(group->rows, record_count * size);
    for (size_t r = 0; r < record_count; r++) {
        for (size_t c = 0; c < chosen->channel_count; c++) {
            planes[c] =
                edf->records + r * edf->header.record_size + group->offsets[track->picks[c]];
        }
        planar_to_rows(planes, chosen->channel_count, group->count, edf->header.sample_bytes,
                       group->rows + r * size);
    }
    track_offer_chosen(track, group->rows, record_count * group->count);
}

/* Passes over the records of the stretch that end before the wanted time. One is left, since a
 * change of Status shows only against what came before. */
static void skip_early_records(EdfReader *edf, const Start *start, size_t end) {
    Recording *recording = &edf->recording;
    const double from = selection_time(&recording->reader.options.selection).from;
    const double early = (from - record_time(edf, start, edf->record)) / edf->header.record_seconds;
    const size_t count =
        size_min(rows_from_number(early - 1), end - edf->record - (end > edf->record));
    edf->record += count;
    for (size_t i = 0; i < recording->track_count; i++) {
        track_skip(&recording->tracks[i], count * edf->groups[i].count);
    }
}

/* Starts the next stretch if that is due, and returns how many records to read of it. */
static size_t plan_step(EdfReader *edf) {
    Recording *recording = &edf->recording;
    const Start *last = &edf->starts[edf->start_count - 1];
    const Start *start = &edf->starts[edf->stretch];
    if (start < last && start[1].record == edf->record) {
        start = &edf->starts[++edf->stretch];
        for (size_t i = 0; i < recording->track_count; i++) {
            track_begin_stretch(&recording->tracks[i], 1, start->time, "pause");
        }
    }
    const size_t end = start < last ? start[1].record : edf->header.record_count;
    skip_early_records(edf, start, end);
    return size_min(end - edf->record, size_max(1, BLOCK_BYTES / edf->header.record_size));
}

static bool read_records(EdfReader *edf, size_t count, Error *err) {
    const EdfHeader *header = &edf->header;
    const size_t size = count * header->record_size;
    const off_t offset = header->first_record + (off_t)(edf->record * header->record_size);
    if (!input_read_at(edf->recording.reader.input, offset, RESIZE(edf->records, size), size,
                       err)) {
        return false;
    }
    for (size_t i = 0; i < header->signal_count; i++) {
        if (header->signals[i].content == EDF_STATUS) {
            add_status_events(edf, i, count);
        }
    }
    edf->has_codes = true;
    return true;
}

static bool advance(Recording *recording, Error *err) {
    EdfReader *edf = (EdfReader *)recording;
    const EdfHeader *header = &edf->header;
    const size_t count = plan_step(edf);
    recording->ended = count == 0;
    if (count == 0) {
        return true;
    }
    const bool outline = recording->reader.options.selection.outline;
    if (!outline && !read_records(edf, count, err)) {
        return false;
    }
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        if (track->stream != NULL && outline) {
            track_offer_chosen(track, NULL, count * edf->groups[i].count);
        } else if (track->stream != NULL) {
            offer_records(edf, track, &edf->groups[i], count);
        }
    }
    edf->record += count;
    recording->reader.progress = (double)edf->record / (double)header->record_count;
    return true;
}

static void add_to_track(EdfReader *edf, const EdfSignal *signal) {
    Recording *recording = &edf->recording;
    size_t index = 0;
    while (index < recording->track_count && edf->groups[index].count != signal->count) {
        index++;
    }
    if (index == recording->track_count) {
        recording_add_track(recording, (double)signal->count / edf->header.record_seconds,
                            edf->header.sample_bytes == 2 ? SAMPLE_INT16 : SAMPLE_INT32);
    }
    Track *track = &recording->tracks[index];
    Group *group = &edf->groups[index];
    group->count = signal->count;
    RESIZE(group->offsets, track->stored.channel_count + 1);
    group->offsets[track->stored.channel_count] = signal->offset;
    track_add_channel(track, signal->channel);
}

static void release(Recording *recording) {
    EdfReader *edf = (EdfReader *)recording;
    for (size_t i = 0; i < recording->track_count; i++) {
        free(edf->groups[i].offsets);
        free(edf->groups[i].rows);
    }
    free(edf->header.signals);
    free(edf->groups);
    free(edf->codes);
    free(edf->starts);
    free(edf->records);
}

static bool open_edf(Reader *reader, const char *address, Error *err) {
    (void)address;
    EdfReader *edf = (EdfReader *)reader;
    Recording *recording = recording_init(reader);
    recording->advance = advance;
    recording->release = release;
    if (!edf_header_read(&edf->header, reader->input, err)) {
        return false;
    }
    edf->groups = NEW(Group, edf->header.signal_count);
    edf->codes = NEW(double, edf->header.signal_count);
    for (size_t i = 0; i < edf->header.signal_count; i++) {
        if (edf->header.signals[i].content != EDF_ANNOTATIONS) {
            add_to_track(edf, &edf->header.signals[i]);
        }
    }
    return read_all_annotations(edf, err) && recording_start(recording, err);
}

/* Text can start with a zero and spaces too, but soon has a line end. */
static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    enum { FIXED_HEADER_BYTES = 256 };
    (void)options;
    return field_starts(head, size, "\377BIOSEMI") ||
           (field_starts(head, size, "0       ") &&
            memchr(head, '\n', size_min(size, FIXED_HEADER_BYTES)) == NULL);
}

const Format edf_format = {
    .name = "EDF and BDF",
    .recognise = recognise,
    .seeks = true,
    .size = sizeof(EdfReader),
    .open = open_edf,
    .files = "*.[eb]df",
    .extension = "edf",
    .write = edf_write,
    .with_others = true,
};
