#include "formats/open_ephys/events.h"

#include "base/path.h"
#include "formats/fields.h"

static bool open_member(Npy *npy, const StampFiles *stamps, const char *name, Error *err) {
    return npy_open(npy, path_beside(stamps->folder, name), err);
}

const char *open_ephys_folder(const Input *header, const char *kind, const json_t *entry) {
    const char *folder = json_text(entry, "folder_name");
    const char *slash = *path_last(folder) != '\0' ? "/" : "";
    return path_beside(header->name, intern_format("%s/%s%s", kind, folder, slash));
}

/* Up to version 0.5, timestamps.npy has the sample numbers. */
bool stamp_files_open(StampFiles *stamps, const Input *header, const char *kind,
                      const json_t *entry, Error *err) {
    stamps->folder = open_ephys_folder(header, kind, entry);
    if (!open_member(&stamps->seconds, stamps, "timestamps.npy", err)) {
        return false;
    }
    if (stamps->seconds.count == 0 || stamps->seconds.element.kind == ELEMENT_FLOAT) {
        return open_member(&stamps->numbers, stamps, "sample_numbers.npy", err);
    }
    stamps->numbers = stamps->seconds;
    return open_member(&stamps->seconds, stamps, "synchronized_timestamps.npy", err);
}

void stamp_files_close(StampFiles *stamps) {
    npy_close(&stamps->numbers);
    npy_close(&stamps->seconds);
}

/* Stamps are -1 until the program has seen enough pulses. */
static bool find_first_synchronised(const Npy *seconds, size_t count, size_t *first, Error *err) {
    *first = 0;
    for (size_t end = count; *first < end;) {
        const size_t middle = (*first + end) / 2;
        double stamp;
        if (!npy_read_numbers(seconds, middle, 1, &stamp, err)) {
            return false;
        }
        if (stamp == -1) {
            *first = middle + 1;
        } else {
            end = middle;
        }
    }
    return true;
}

/* The earliest stamps rest on few pulses, so the line starts a quarter of the way in. */
bool stamp_files_find_shared_clock(const StampFiles *stamps, double rate, TimeMap *map,
                                   Error *err) {
    static const double most_drift = 1e-3;
    const size_t count = size_min(stamps->numbers.count, stamps->seconds.count);
    size_t first;
    if (!find_first_synchronised(&stamps->seconds, count, &first, err)) {
        return false;
    }
    const size_t rows[] = {first + (count - first) / 4, count - 1};
    double own[2] = {0};
    double shared[2] = {0};
    for (size_t i = 0; i < 2 && first < count; i++) {
        if (!npy_read_numbers(&stamps->numbers, rows[i], 1, &own[i], err) ||
            !npy_read_numbers(&stamps->seconds, rows[i], 1, &shared[i], err)) {
            return false;
        }
    }
    const double slope = (shared[1] - shared[0]) / ((own[1] - own[0]) / rate);
    *map = (TimeMap){own[0] / rate, shared[0], fabs(slope - 1) < most_drift ? slope : 0};
    return true;
}

static bool add_messages(Recording *recording, const Npy *texts, const double *times, size_t count,
                         Error *err) {
    const size_t size = texts->element.size;
    OWNED unsigned char *text = NEW(unsigned char, size);
    for (size_t i = 0; i < count; i++) {
        if (!input_read_at(texts->input, texts->offset + (off_t)(i * size), text, size, err)) {
            return false;
        }
        events_add(&recording->events, (Event){.clock = 1,
                                               .time = times[i],
                                               .label = field_label(text, size),
                                               .source = "message"});
    }
    return true;
}

/* A state is the line's number, from 1, and is negative when it falls. */
static uint32_t word_after(uint32_t word, double state) {
    const uint32_t bit = fabs(state) >= 1 && fabs(state) <= 32 ? 1U << ((int)fabs(state) - 1) : 0;
    return state > 0 ? word | bit : word & ~bit;
}

static bool add_edges(Recording *recording, const EventFolder *folder, const Npy *file,
                      const double *times, size_t count, Error *err) {
    OWNED double *states = NEW(double, count);
    if (!npy_read_numbers(file, 0, count, states, err)) {
        return false;
    }
    /* A line that first falls was high from the start. */
    uint32_t word = (uint32_t)rows_from_number(json_number(folder->entry, "initial_state"));
    for (size_t i = count; i > 0; i--) {
        word = word_after(word, -states[i - 1]);
    }
    const bool words = recording->reader.options.selection.words;
    for (size_t i = 0; i < count; i++) {
        word = word_after(word, states[i]);
        if (!words || i + 1 == count || times[i + 1] != times[i]) {
            events_add(&recording->events, (Event){.clock = 1,
                                                   .time = times[i],
                                                   .label = words ? word : states[i],
                                                   .source = folder->source});
        }
    }
    return true;
}

const char *open_ephys_stream_name(const json_t *entry) {
    const char *name = json_text(entry, "stream_name");
    const char *folder = json_text(entry, "folder_name");
    return name[0] != '\0' ? name : intern_bytes(folder, strcspn(folder, "/"));
}

bool open_ephys_add_events(Recording *recording, const EventFolder *folder, Error *err) {
    static const char *const names[] = {"states.npy", "channel_states.npy", "text.npy"};
    const StampFiles *stamps = folder->stamps;
    OWNED_BY(npy_close) Npy values = {0};
    for (size_t i = 0; values.input == NULL && i < COUNT_OF(names); i++) {
        if (!open_member(&values, stamps, names[i], err)) {
            return false;
        }
    }
    const Npy *times = folder->shared ? &stamps->seconds : &stamps->numbers;
    const double rate = folder->shared ? 1 : json_number(folder->entry, "sample_rate");
    if (values.count > 0 && !(rate > 0)) {
        return FAIL_IN(recording->reader.input, err, "%s has no sample_rate", stamps->folder);
    }
    if (values.input != NULL && values.count != times->count) {
        input_warn(values.input, "it has %zu events and %zu times; the rest are left out",
                   values.count, times->count);
    }
    const size_t count = size_min(values.count, times->count);
    OWNED double *seconds = NEW(double, count);
    if (!npy_read_numbers(times, 0, count, seconds, err)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        seconds[i] = time_map(folder->map, seconds[i] / rate);
    }
    return values.is_text ? add_messages(recording, &values, seconds, count, err)
                          : add_edges(recording, folder, &values, seconds, count, err);
}
