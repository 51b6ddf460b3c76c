#include "formats/table_signal.h"

#include "base/memory.h"
#include "formats/fields.h"
#include "formats/recording.h"

#include <ctype.h>
#include <strings.h>

/* A computer's time stamps jitter by far more than a period. */
static const double JITTER_SECONDS = 0.1;

typedef enum { ROLE_CHANNEL, ROLE_TIME, ROLE_STAMP, ROLE_COUNTER, ROLE_MARKER } Role;

typedef struct {
    size_t column;
    Cell latest;
} Marker;

/* A column that says when each row was taken, as far as that shows pauses. */
typedef struct {
    Role role; /* ROLE_TIME, ROLE_STAMP, or ROLE_CHANNEL when there is none to go by */
    size_t column;
    double scale; /* seconds for each of its units */
    double zero;
    double latest;
    double roughness; /* the furthest that a step within a stretch has been from the period */
} Stamps;

typedef struct {
    Recording recording;
    Reader *source;
    size_t *channel_columns; /* of each stored channel */
    size_t marker_count;
    Marker *markers;
    Stamps stamps;
    Table batch;     /* rows that have been read, and have not gone out... */
    size_t next_row; /* ...from this one on */
    bool exhausted;
    double *rows;
} TableSignal;

/* Judges by the letters that a name starts with, so that Marker0 and "time (s)" are known. */
static Role role_by_name(const char *name) {
    static const char *const times[] = {"time", "times", "seconds", "secs", NULL};
    static const char *const stamps[] = {"timestamp", "timestamps", "datetime", NULL};
    static const char *const counters[] = {"sample",   "samples",    "index",
                                           "column_1", CLOCK_COLUMN, NULL};
    static const char *const markers[] = {"marker",     "markers", "trigger",  "triggers",
                                          "event",      "events",  "stim",     "status",
                                          "annotation", "label",   "stimulus", NULL};
    size_t letters = 0;
    while (isalpha((unsigned char)name[letters])) {
        letters++;
    }
    const char *word = intern_bytes(name, letters);
    if (name_among(word, stamps) || strcasestr(name, "stamp") != NULL) {
        return ROLE_STAMP;
    }
    if (name_among(word, times) || strcasecmp(name, "t") == 0) {
        return ROLE_TIME;
    }
    if (name_among(name, counters)) {
        return ROLE_COUNTER;
    }
    return name_among(word, markers) ? ROLE_MARKER : ROLE_CHANNEL;
}

/* How many of a column's first steps are within this share of `step`. */
static size_t steps_near(const Cell *cells, size_t steps, double step, double share) {
    size_t count = 0;
    for (size_t i = 0; i < steps; i++) {
        count += fabs((cells[i + 1] - cells[i]) / step - 1) < share;
    }
    return count;
}

/* At the slowest rates, a count would pass for a time. */
bool rises_at_rate(const double *values, double rate) {
    return rate > 2 && steps_near(values, TELLING_ROWS - 1, 1 / rate, 0.3) == TELLING_ROWS - 1;
}

/* One that rises, with a name such as "Elapsed Time"; or the first, if it rises a period a row. */
static bool looks_like_time(const Table *table, size_t index, double rate) {
    const Column *column = &table->columns[index];
    const size_t rows = size_min(table->row_count, TELLING_ROWS);
    bool rises = rows > 1;
    for (size_t row = 1; row < rows; row++) {
        rises &= column->cells[row] > column->cells[row - 1];
    }
    if (strcasestr(column->name, "time") != NULL || strcasestr(column->name, "elapsed") != NULL) {
        return rises;
    }
    return index == 0 && table->column_count > 1 && rows == TELLING_ROWS &&
           rises_at_rate(column->cells, rate);
}

static Role role_of(const Table *table, size_t index, const ReadOptions *options) {
    const char *name = table->columns[index].name;
    for (size_t i = 0; i < options->channels.count; i++) {
        if (strcasecmp(name, options->channels.items[i]) == 0) {
            return ROLE_CHANNEL;
        }
    }
    const Role role = role_by_name(name);
    return role == ROLE_CHANNEL && looks_like_time(table, index, options->rate) ? ROLE_TIME : role;
}

static bool starts_with_text(const Table *table, size_t column) {
    bool text = false;
    for (size_t row = 0; row < size_min(table->row_count, TELLING_ROWS); row++) {
        if (cell_is_number(table->columns[column].cells[row])) {
            return false;
        }
        text |= cell_is_label(table->columns[column].cells[row]);
    }
    return text;
}

static void assign_columns(TableSignal *self, Track *track) {
    const ReadOptions *options = &self->recording.reader.options;
    const Table *table = &self->batch;
    self->channel_columns = NEW(size_t, table->column_count);
    self->markers = NEW(Marker, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        const Role role = role_of(table, i, options);
        if (role == ROLE_CHANNEL && options->channels.count == 0 && starts_with_text(table, i)) {
            input_warn(self->source->input, "column '%s' holds text, so it is not a channel",
                       column->name);
        } else if (role == ROLE_CHANNEL) {
            const bool own_unit = isnan(options->gain) && column->unit[0] != '\0';
            self->channel_columns[track->stored.channel_count] = i;
            track_add_channel(track, (Channel){.name = column->name,
                                               .unit = own_unit ? column->unit : "uV",
                                               .gain = isnan(options->gain) ? 1 : options->gain});
        } else if (role == ROLE_MARKER) {
            self->markers[self->marker_count++] = (Marker){i, CELL_MISSING};
        } else if (role != ROLE_COUNTER && self->stamps.role != ROLE_TIME) {
            self->stamps = (Stamps){.role = role, .column = i};
        }
    }
}

/* Reads until there are `count` rows to go out, or no more. */
static bool read_rows(TableSignal *self, size_t count, Error *err) {
    while (self->batch.row_count - self->next_row < count && !self->exhausted) {
        Frame frame;
        if (!self->source->next(self->source, &frame, err)) {
            return false;
        }
        table_drop_rows(&self->batch, self->next_row);
        self->next_row = 0;
        self->exhausted = frame.kind == FRAME_CLOSE;
        if (frame.kind == FRAME_ROWS) {
            table_append(&self->batch, frame.table, 0, frame.table->row_count);
        }
    }
    self->recording.reader.progress = self->source->progress;
    return true;
}

static bool contradicts(const TableSignal *self, double true_rate, Error *err) {
    return FAIL_USAGE(err, "%s: column '%s' gives about %.4g Hz, and not the --rate of %g",
                      self->source->name, self->batch.columns[self->stamps.column].name, true_rate,
                      self->recording.reader.options.rate);
}

/* Stamps count when their first steps fit the rate, in any of s, ms, us and ns. Steps
 * of 1 that do not are only sample numbers. */
static bool calibrate_stamps(TableSignal *self, Track *track, Error *err) {
    static const double scales[] = {1, 1e-3, 1e-6, 1e-9};
    Stamps *stamps = &self->stamps;
    const Column *column = &self->batch.columns[stamps->column];
    const size_t steps = size_min(self->batch.row_count, TELLING_ROWS) - 1;
    for (size_t s = 0; s < COUNT_OF(scales) && stamps->scale == 0; s++) {
        const double period = 1 / (track->stored.rate * scales[s]);
        stamps->scale = 2 * steps_near(column->cells, steps, period, 0.5) >= steps ? scales[s] : 0;
    }
    if (stamps->scale == 0 || !cell_is_number(column->cells[0])) {
        const double step = (column->cells[steps] - column->cells[0]) / (double)steps;
        if (step > 0 && step != 1 && steps_near(column->cells, steps, step, 0.3) == steps) {
            return contradicts(self, (step > 1 ? 1e3 : 1) / step, err);
        }
        input_warn(self->source->input,
                   "column '%s' does not step as --rate %g would, so rows are counted from time 0",
                   column->name, track->stored.rate);
        stamps->role = ROLE_CHANNEL;
        return true;
    }
    stamps->latest = column->cells[0] * stamps->scale;
    stamps->zero = stamps->role == ROLE_STAMP ? stamps->latest : 0;
    track_begin_stretch(track, 1, stamps->latest - stamps->zero, NULL);
    return true;
}

/* Stamps may stray from the counted time by their own unevenness, and by a true clock's drift. */
static bool check_rate(TableSignal *self, const Track *track, double stamp, double due,
                       Error *err) {
    Stamps *stamps = &self->stamps;
    const bool computer = stamps->role == ROLE_STAMP;
    const double period = 1 / track->stored.rate;
    const double counted = due - track->run.origin;
    const double stamped = stamp - stamps->zero - track->run.origin;
    if (counted > 0) {
        stamps->roughness = fmax(stamps->roughness, fabs(stamp - stamps->latest - period));
    }
    const double allowed = fmax(period + 4 * stamps->roughness, computer ? JITTER_SECONDS : 0) +
                           counted * (computer ? 0.01 : 0.002);
    return fabs(stamped - counted) <= allowed ||
           contradicts(self, track->stored.rate * counted / stamped, err);
}

/* Starts a stretch if the next row follows a pause, and counts the rows up to the next pause. */
static bool count_unbroken(TableSignal *self, Track *track, size_t *count, Error *err) {
    Stamps *stamps = &self->stamps;
    const Cell *cells = self->batch.columns[stamps->column].cells + self->next_row;
    const double period = 1 / track->stored.rate;
    const double slack = fmax(period / 2, stamps->role == ROLE_STAMP ? JITTER_SECONDS : 0);
    for (size_t i = 0; i < *count; i++) {
        const double stamp = isnan(cells[i]) ? stamps->latest + period : cells[i] * stamps->scale;
        if (stamp < stamps->latest - fmax(period, 1)) {
            return FAIL(err, "%s: time goes back at row %zu; split it there, and use --concat",
                        self->source->name, table_row_number(&self->batch, self->next_row + i));
        }
        const double due = block_time(&track->run, &track->stored, i);
        if (stamp > stamps->latest + period + slack && stamp - stamps->zero > due + slack) {
            if (i > 0) {
                *count = i;
                break;
            }
            track_begin_stretch(track, 1, stamp - stamps->zero, "pause");
        } else if (!check_rate(self, track, stamp, due, err)) {
            return false;
        }
        stamps->latest = stamp;
    }
    return true;
}

/* An event is a change to a value that is neither zero nor missing. */
static void add_marker_events(TableSignal *self, const Track *track, size_t count) {
    for (size_t m = 0; m < self->marker_count; m++) {
        Marker *marker = &self->markers[m];
        const Column *column = &self->batch.columns[marker->column];
        for (size_t i = 0; i < count; i++) {
            const Cell cell = column->cells[self->next_row + i];
            if (cell != 0 && !cell_is_missing(cell) && !cell_equal(cell, marker->latest)) {
                events_add(&self->recording.events,
                           (Event){.clock = 1,
                                   .time = block_time(&track->run, &track->stored, i),
                                   .label = cell,
                                   .source = column->name});
            }
            marker->latest = cell;
        }
    }
}

static bool offer_rows(TableSignal *self, Track *track, size_t count, Error *err) {
    const size_t width = track->stream->signal.channel_count;
    RESIZE(self->rows, count * width);
    for (size_t c = 0; c < width; c++) {
        const Column *column = &self->batch.columns[self->channel_columns[track->picks[c]]];
        for (size_t i = 0; i < count; i++) {
            const Cell cell = column->cells[self->next_row + i];
            if (cell_is_label(cell)) {
                return FAIL(err,
                            "%s: column '%s', row %zu: '%.80s' is not a number; if the column is "
                            "not a channel, name those that are with --channels",
                            self->source->name, column->name,
                            table_row_number(&self->batch, self->next_row + i), cell_name(cell));
            }
            self->rows[i * width + c] = cell;
        }
    }
    track_offer_chosen(track, self->rows, count);
    self->next_row += count;
    return true;
}

static bool advance(Recording *recording, Error *err) {
    TableSignal *self = (TableSignal *)recording;
    Track *track = recording->tracks;
    if (!read_rows(self, 1, err)) {
        return false;
    }
    size_t count = self->batch.row_count - self->next_row;
    recording->ended = count == 0;
    if (self->stamps.role != ROLE_CHANNEL && !count_unbroken(self, track, &count, err)) {
        return false;
    }
    add_marker_events(self, track, count);
    return offer_rows(self, track, count, err);
}

static void release(Recording *recording) {
    TableSignal *self = (TableSignal *)recording;
    reader_close(self->source);
    table_free(&self->batch);
    free(self->channel_columns);
    free(self->markers);
    free(self->rows);
}

static bool start(TableSignal *self, Error *err) {
    Recording *recording = &self->recording;
    table_add_columns_of(&self->batch, &self->source->catalogue.streams[0]->table);
    if (!read_rows(self, TELLING_ROWS, err)) {
        return false;
    }
    Track *track = recording_add_track(recording, recording->reader.options.rate, SAMPLE_FLOAT64);
    assign_columns(self, track);
    recording->has_events = self->marker_count > 0 && track->stored.channel_count > 0;
    if (!recording_start(recording, err)) {
        return false;
    }
    return self->stamps.role == ROLE_CHANNEL || self->batch.row_count == 0 ||
           calibrate_stamps(self, track, err);
}

Reader *table_signal_open(Reader *table, Error *err) {
    Reader *reader = reader_new(sizeof(TableSignal), table->name, &table->options);
    TableSignal *self = (TableSignal *)reader;
    Recording *recording = recording_init(reader);
    recording->advance = advance;
    recording->release = release;
    self->source = table;
    if (!start(self, err)) {
        reader_close(reader);
        return NULL;
    }
    return reader;
}
