#include "formats/table_signal.h"

#include "base/memory.h"
#include "formats/column_role.h"
#include "formats/photometry/lights.h"
#include "formats/recording.h"
#include "formats/stamps.h"

typedef struct {
    size_t column;
    Cell latest;
} Marker;

/* A column that says when each row was taken, as far as that shows pauses. */
typedef struct {
    Role role; /* ROLE_TIME, ROLE_STAMP, or ROLE_CHANNEL when there is none to go by */
    size_t column;
    double scale; /* seconds for each of its units */
    StampRule rule;
    double zero;
    double latest;
    double roughness; /* the furthest that a step within a stretch has been from the period */
} TimeColumn;

typedef struct {
    Recording recording;
    Reader *source;
    size_t *channel_columns; /* of each stored channel */
    size_t marker_count;
    Marker *markers;
    TimeColumn stamps;
    Table batch;     /* rows that have been read, and have not gone out... */
    size_t next_row; /* ...from this one on */
    bool exhausted;
    double *rows;
} TableSignal;

static void assign_columns(TableSignal *self, Track *track) {
    const ReadOptions *options = &self->recording.reader.options;
    const Table *table = &self->batch;
    self->channel_columns = NEW(size_t, table->column_count);
    self->markers = NEW(Marker, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        const Role role = column_role(table, i, options);
        if (role == ROLE_TEXT) {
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
            self->stamps = (TimeColumn){.role = role, .column = i};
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

/* The power of ten that the first stamps are all multiples of, if the period is not; otherwise 0.
 */
static double decimal_rounding(const Cell *cells, size_t count, double period) {
    static const double error = 1e-4; /* of a unit, in the digits of a double */
    for (int digits = 0; digits < 10; digits++) {
        const double unit = pow(10, -digits);
        bool whole = unit < 4 * period;
        for (size_t i = 0; i < count; i++) {
            whole &= !(fabs(remainder(cells[i], unit)) >= error * unit);
        }
        if (whole) {
            return fabs(remainder(period, unit)) > 1e-9 * unit ? unit : 0;
        }
    }
    return 0;
}

/* `period` is in the column's own unit. */
static bool steps_fit(const Cell *cells, size_t steps, double period) {
    const double rounding = decimal_rounding(cells, steps + 1, period);
    return 2 * steps_near(cells, steps, period, period / 2) >= steps ||
           (steps + 1 == TELLING_ROWS &&
            fabs(cells[steps] - cells[0] - (double)steps * period) < rounding);
}

/* Stamps count when their first steps fit the rate, in any of s, ms, us and ns. Steps
 * of 1 that do not are only sample numbers. */
static bool calibrate_stamps(TableSignal *self, Track *track, Error *err) {
    static const double scales[] = {1, 1e-3, 1e-6, 1e-9};
    TimeColumn *stamps = &self->stamps;
    const double rate = track->stored.rate;
    const Column *column = &self->batch.columns[stamps->column];
    const size_t steps = size_min(self->batch.row_count, TELLING_ROWS) - 1;
    for (size_t s = 0; s < COUNT_OF(scales) && stamps->scale == 0; s++) {
        stamps->scale = steps_fit(column->cells, steps, 1 / (rate * scales[s])) ? scales[s] : 0;
    }
    size_t known = 0; /* the first row that has a time */
    while (known < steps && !cell_is_number(column->cells[known])) {
        known++;
    }
    if (stamps->scale == 0 || !cell_is_number(column->cells[known])) {
        const double step = (column->cells[steps] - column->cells[0]) / (double)steps;
        if (step > 0 && step != 1 && steps_near(column->cells, steps, step, 0.3 * step) == steps) {
            return contradicts(self, (step > 1 ? 1e3 : 1) / step, err);
        }
        input_warn(self->source->input,
                   "column '%s' does not step as --rate %g would, so rows are counted from time 0",
                   column->name, rate);
        stamps->role = ROLE_CHANNEL;
        return true;
    }
    const double rounding =
        stamps->scale * decimal_rounding(column->cells, steps + 1, 1 / (rate * stamps->scale));
    stamps->rule = stamps_of_computer(rate);
    if (stamps->role == ROLE_TIME) {
        stamps->rule.slack = stamps_of_recorder(rate, rounding).slack;
    }
    const double first = column->cells[known] * stamps->scale - (double)known / rate;
    stamps->latest = first - stamps->rule.period;
    stamps->zero = stamps->role == ROLE_STAMP ? first : 0;
    track_begin_stretch(track, 1, first - stamps->zero, NULL);
    return true;
}

/* Stamps may stray from the counted time by their own unevenness, and by a true clock's drift. */
static bool check_rate(TableSignal *self, const Track *track, double stamp, double due,
                       Error *err) {
    TimeColumn *stamps = &self->stamps;
    const bool computer = stamps->role == ROLE_STAMP;
    const double period = 1 / track->stored.rate;
    const double counted = due - track->run.origin;
    const double stamped = stamp - stamps->zero - track->run.origin;
    if (counted > 0) {
        stamps->roughness = fmax(stamps->roughness, fabs(stamp - stamps->latest - period));
    }
    const double allowed = fmax(period + 4 * stamps->roughness, stamps->rule.slack) +
                           counted * (computer ? 0.01 : 0.002);
    return fabs(stamped - counted) <= allowed ||
           contradicts(self, track->stored.rate * counted / stamped, err);
}

/* Whether a row's stamp is followed by one that is on time again. It may read more rows. */
static bool is_stray(TableSignal *self, size_t row, bool *stray, Error *err) {
    const TimeColumn *stamps = &self->stamps;
    if (!read_rows(self, row + LASTING_STAMPS, err)) {
        return false;
    }
    double ahead[LASTING_STAMPS];
    const size_t count = size_min(self->batch.row_count - self->next_row - row, LASTING_STAMPS);
    for (size_t i = 0; i < count; i++) {
        ahead[i] =
            self->batch.columns[stamps->column].cells[self->next_row + row + i] * stamps->scale;
    }
    *stray = stamp_is_stray(&stamps->rule, stamps->latest + stamps->rule.period, ahead, count);
    return true;
}

/* Starts a stretch if the next row follows a pause, and counts the rows up to the next pause. A
 * pause must show both against the row before and against the count of rows. */
static bool count_unbroken(TableSignal *self, Track *track, size_t *count, Error *err) {
    TimeColumn *stamps = &self->stamps;
    const StampRule *rule = &stamps->rule;
    for (size_t i = 0; i < *count; i++) {
        const double next = stamps->latest + rule->period;
        const double counted = block_time(&track->run, &track->stored, i);
        double stamp =
            self->batch.columns[stamps->column].cells[self->next_row + i] * stamps->scale;
        bool stray = isnan(stamp);
        if (!stray && stamp_step(rule, stamp - next) != STEP_EVEN &&
            !is_stray(self, i, &stray, err)) {
            return false;
        }
        stamp = stray ? next : stamp;
        const StampStep step = stamp_step(rule, stamp - next);
        if (step == STEP_RESET) {
            return FAIL(err, "%s: time goes back at row %zu; split it there, and use --concat",
                        self->source->name, table_row_number(&self->batch, self->next_row + i));
        }
        if (step == STEP_PAUSE && stamp_step(rule, stamp - stamps->zero - counted) == STEP_PAUSE) {
            if (i > 0) {
                *count = i;
                break;
            }
            track_begin_stretch(track, 1, stamp - stamps->zero, "pause");
        } else if (!check_rate(self, track, stamp, counted, err)) {
            return false;
        }
        stamps->latest = stamp;
    }
    return true;
}

static void add_marker_events(TableSignal *self, const Track *track, size_t count) {
    for (size_t m = 0; m < self->marker_count; m++) {
        Marker *marker = &self->markers[m];
        const Column *column = &self->batch.columns[marker->column];
        for (size_t i = 0; i < count; i++) {
            const Cell cell = column->cells[self->next_row + i];
            if (marker_fires(&marker->latest, cell)) {
                events_add(&self->recording.events,
                           (Event){.clock = 1,
                                   .time = block_time(&track->run, &track->stored, i),
                                   .label = cell,
                                   .source = column->name});
            }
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

static bool start_lights(TableSignal *self, size_t column, Error *err) {
    Recording *recording = &self->recording;
    const Input *input = self->source->input;
    recording->advance = NULL;
    if (input->live) {
        return FAIL_IN(input, err, "its rows alternate between lights, so it cannot be followed");
    }
    return read_rows(self, SIZE_MAX, err) &&
           lights_add_track(recording, input, &self->batch, column, err) &&
           recording_start(recording, err);
}

static bool start(TableSignal *self, Error *err) {
    Recording *recording = &self->recording;
    table_add_columns_of(&self->batch, &self->source->catalogue.streams[0]->table);
    if (!read_rows(self, TELLING_ROWS, err)) {
        return false;
    }
    size_t lights;
    if (lights_find_column(&self->batch, &recording->reader.options, &lights)) {
        return start_lights(self, lights, err);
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

bool table_is_signal(const Reader *reader) {
    return reader->is_table && (!isnan(reader->options.rate) ||
                                lights_are_declared(&reader->catalogue.streams[0]->table));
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
