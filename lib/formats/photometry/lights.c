#include "formats/photometry/lights.h"

#include "base/limits.h"
#include "formats/column_role.h"
#include "formats/stamp_column.h"
#include "formats/stamps.h"
#include "table/event_time.h"

#include <fnmatch.h>

/* Neurophotometrics has a bit for each light, and its digital lines above them. */
enum { MOST_LIGHTS = 4, LIGHT_BITS = 3 };

typedef struct {
    Store store;
    double *rows;
} MemoryStore;

typedef struct {
    const Table *table;
    const Cell *column;
    bool has_bits;
    size_t count;
    Cell lights[MOST_LIGHTS]; /* in the order of a turn */
    double *times;            /* of the rows, in seconds */
    double row_rate;
    size_t turn_count;
    size_t *turns; /* the first row of each whole one */
} Lights;

static bool find_like(const Table *table, const char *pattern, size_t *column) {
    for (*column = 0; *column < table->column_count; ++*column) {
        if (fnmatch(pattern, table->columns[*column].name, FNM_EXTMATCH | FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_light_bits(const Table *table, size_t *column) {
    return find_like(table, "led?([ _])state", column) ||
           (find_like(table, "frame?([ _])counter", column) && find_like(table, "flags", column));
}

static bool find_times(const Table *table, size_t *column) {
    for (*column = 0; *column < table->column_count; ++*column) {
        const TimeKind kind = time_kind(table->columns[*column].name);
        if (kind != TIME_NONE && kind != TIME_OF_EVENT) {
            return true;
        }
    }
    return false;
}

bool lights_are_declared(const Table *table) {
    size_t column;
    return has_light_bits(table, &column) && find_times(table, &column);
}

/* The first row may come before any light is on. */
static bool alternates(const Cell *cells) {
    size_t lights = 0;
    for (size_t row = 1; row < TELLING_ROWS; row++) {
        size_t first = 1;
        while (!cell_equal(cells[first], cells[row])) {
            first++;
        }
        lights += first == row;
        if (cell_equal(cells[row], cells[row - 1])) {
            return false;
        }
    }
    return lights <= MOST_LIGHTS;
}

bool lights_find_column(const Table *table, const ReadOptions *options, size_t *column) {
    static const char pattern[] =
        "@(led|light|wavelength|excitation|channel)?(?([ _])@(state|id|nm|name))";
    if (has_light_bits(table, column)) {
        /* To name it as a channel is to take the rows as they are. */
        return !names_find_loosely(&options->channels, table->columns[*column].name, NULL) ||
               isnan(options->rate);
    }
    for (*column = 0; table->row_count >= TELLING_ROWS && *column < table->column_count;
         ++*column) {
        const Column *candidate = &table->columns[*column];
        if (fnmatch(pattern, candidate->name, FNM_EXTMATCH | FNM_CASEFOLD) == 0 &&
            alternates(candidate->cells)) {
            return true;
        }
    }
    return false;
}

/* Its wavelength in nm, where the bits give that. Missing when none is on, or several are. */
static Cell light_at(const Lights *lights, size_t row) {
    static const Cell wavelengths[1 << LIGHT_BITS] = {NAN, 415, 470, NAN, 560, NAN, NAN, NAN};
    const Cell cell = lights->column[row];
    return lights->has_bits ? wavelengths[rows_from_number(cell) % COUNT_OF(wavelengths)] : cell;
}

/* The lights from one row to where its light comes again. */
static size_t turn_length(const Lights *lights, size_t first) {
    size_t length = 1;
    while (length <= MOST_LIGHTS && first + length < lights->table->row_count &&
           !cell_equal(light_at(lights, first + length), light_at(lights, first))) {
        length++;
    }
    return length;
}

/* The first turn of the length that most have. */
static bool find_order(Lights *lights) {
    size_t votes[MOST_LIGHTS + 2] = {0};
    size_t firsts[MOST_LIGHTS + 2] = {0};
    for (size_t row = 0; row < lights->table->row_count; row++) {
        const size_t length = turn_length(lights, row);
        bool lit = true;
        for (size_t i = 0; i < length; i++) {
            lit &= !cell_is_missing(light_at(lights, row + i));
        }
        firsts[length] = votes[length] == 0 ? row : firsts[length];
        votes[length] += lit;
    }
    for (size_t length = 1; length <= MOST_LIGHTS; length++) {
        lights->count = votes[length] > votes[lights->count] ? length : lights->count;
    }
    for (size_t i = 0; i < lights->count; i++) {
        lights->lights[i] = light_at(lights, firsts[lights->count] + i);
    }
    return lights->count > 0;
}

/* A turn is whole if it has every light in order, with no row lost between them. */
static void find_turns(Lights *lights) {
    const size_t rows = lights->table->row_count;
    const double longest = (2 * (double)lights->count - 1.5) / lights->row_rate;
    lights->turns = NEW(size_t, rows / lights->count);
    for (size_t row = 0; row + lights->count <= rows;) {
        const size_t last = row + lights->count - 1;
        bool whole = !(lights->times[last] - lights->times[row] > longest);
        for (size_t i = 0; i < lights->count; i++) {
            whole &= cell_equal(light_at(lights, row + i), lights->lights[i]);
        }
        if (whole) {
            lights->turns[lights->turn_count++] = row;
        }
        row += whole ? lights->count : 1;
    }
}

static bool offer(Store *store, Track *track, size_t first, size_t count, Error *err) {
    (void)err;
    track_offer_stored(track, ((MemoryStore *)store)->rows + first * track->stored.channel_count,
                       count);
    return true;
}

static void release(Store *store) {
    free(((MemoryStore *)store)->rows);
}

static Role role_of(const Lights *lights, size_t column) {
    static const ReadOptions plain = {.rate = NAN};
    const Column *own = &lights->table->columns[column];
    if (own->cells == lights->column) {
        return ROLE_COUNTER;
    }
    const bool is_line = fnmatch("@(Stimulation|@(In|Out)put[01])", own->name, FNM_EXTMATCH) == 0;
    return is_line ? ROLE_MARKER : column_role(lights->table, column, &plain);
}

static bool add_channels(const Lights *lights, Track *track, double gain, Error *err) {
    const Table *table = lights->table;
    OWNED const double **sources = NEW(const double *, table->column_count * lights->count);
    for (size_t c = 0; c < table->column_count; c++) {
        const bool wanted = role_of(lights, c) == ROLE_CHANNEL;
        const double *values = wanted ? table_numbers(table, c, err) : NULL;
        if (wanted && values == NULL) {
            return false;
        }
        for (size_t i = 0; wanted && i < lights->count; i++) {
            const Column *column = &table->columns[c];
            sources[track->stored.channel_count] = values + i;
            track_add_channel(track, (Channel){.name = intern_format("%s_%s", column->name,
                                                                     cell_name(lights->lights[i])),
                                               .unit = isnan(gain) ? column->unit : "uV",
                                               .gain = isnan(gain) ? 1 : gain});
        }
    }
    const size_t width = track->stored.channel_count;
    MemoryStore *store = NEW(MemoryStore, 1);
    *store =
        (MemoryStore){{.offer = offer, .release = release}, NEW(double, lights->turn_count *width)};
    for (size_t turn = 0; turn < lights->turn_count; turn++) {
        for (size_t c = 0; c < width; c++) {
            store->rows[turn * width + c] = sources[c][lights->turns[turn]];
        }
    }
    track->store = &store->store;
    return (width > 0 && width <= MAX_CHANNELS) ||
           FAIL(err, "it needs columns of fluorescence, for 1 to %d channels", MAX_CHANNELS);
}

/* Events keep the time of their own row. */
static void add_events(const Lights *lights, Recording *recording) {
    const Table *table = lights->table;
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        const bool lines = lights->has_bits && column->cells == lights->column;
        const bool marks = role_of(lights, c) == ROLE_MARKER;
        recording->has_events |= lines || marks;
        Cell latest = lines ? column->cells[0] : CELL_MISSING;
        for (size_t row = 0; (lines || marks) && row < table->row_count; row++) {
            const Event event = {.clock = 1,
                                 .label = column->cells[row],
                                 .source = column->name,
                                 .time = lights->times[row]};
            if (lines) {
                events_add_edges(&recording->events, event,
                                 (uint32_t)(rows_from_number(latest) >> LIGHT_BITS),
                                 (uint32_t)(rows_from_number(event.label) >> LIGHT_BITS),
                                 recording->reader.options.selection.words);
                latest = event.label;
            } else if (marker_fires(&latest, event.label)) {
                events_add(&recording->events, event);
            }
        }
    }
}

static bool read_turn_times(const void *source, size_t first, size_t count, double *stamps,
                            Error *err) {
    (void)err;
    const Lights *lights = source;
    for (size_t i = 0; i < count; i++) {
        stamps[i] = lights->times[lights->turns[first + i]];
    }
    return true;
}

/* --rate, which may be NAN, is that of the rows or of each light, and tells seconds from ms.
 * Without it, a rate of under one row a second tells that. */
static bool time_rows(Lights *lights, double rate, Error *err) {
    enum { TELLING_STAMPS = 1024 };
    const Table *table = lights->table;
    size_t column;
    const bool stamped = find_times(table, &column);
    const double *stamps = stamped ? table_numbers(table, column, err) : NULL;
    if (stamped && stamps == NULL) {
        return false;
    }
    const double own =
        stamped ? stamps_estimate(stamps, size_min(table->row_count, TELLING_STAMPS)).rate : rate;
    const double scale = stamped && own < (isnan(rate) ? 1 : rate / 100) ? 1e-3 : 1;
    lights->row_rate = own / scale;
    lights->times = NEW(double, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        lights->times[row] = stamped ? stamps[row] * scale : (double)row / rate;
    }
    const double share = rate / lights->row_rate;
    return isnan(rate) || fabs(share - 1) < 0.05 ||
           fabs(share * (double)lights->count - 1) < 0.05 ||
           FAIL_USAGE(err, "its times give about %.4g rows a second, and not the --rate of %g",
                      lights->row_rate, rate);
}

static bool add_track(Lights *lights, Recording *recording, const Input *input, Error *err) {
    const ReadOptions *options = &recording->reader.options;
    if (!find_order(lights)) {
        return FAIL(err, "its rows do not take turns among 1 to %d lights", MOST_LIGHTS);
    }
    if (!time_rows(lights, options->rate, err)) {
        return false;
    }
    find_turns(lights);
    const size_t spare = lights->table->row_count - lights->turn_count * lights->count;
    if (spare >= 2 * lights->count) {
        input_warn(input, "%zu rows are in no whole turn of the lights, and are left out", spare);
    }
    Track *track = recording_add_track(recording, NAN, SAMPLE_FLOAT64);
    const StampColumn stamps = {"its times", lights->turn_count, false, lights, read_turn_times};
    if (!add_channels(lights, track, options->gain, err) ||
        !stamp_column_place(&stamps, track, input, err)) {
        return false;
    }
    add_events(lights, recording);
    recording_cover(recording, track);
    recording_find_event_clocks(recording);
    return true;
}

bool lights_add_track(Recording *recording, const Input *input, const Table *table, size_t column,
                      Error *err) {
    size_t bits;
    Lights lights = {table, table->columns[column].cells, has_light_bits(table, &bits)};
    const bool added = add_track(&lights, recording, input, err);
    free(lights.times);
    free(lights.turns);
    return added || FAIL_WITHIN(err, "%s", input->name);
}
