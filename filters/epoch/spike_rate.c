#include "epoch/spike_rate.h"

#include "base/limits.h"
#include "base/memory.h"
#include "epoch/spike_store.h"

/* A spike on the edge between two steps belongs to the later, however its time was rounded. */
static const double TIE = 1e-9;

typedef struct {
    Course course;
    const char *stream;
    Table table; /* a batch of spikes */
    size_t time_column;
    size_t neuron_column; /* SIZE_MAX where there is none */
    size_t clock_column;  /* the same */
    size_t counted;       /* the first of the neurons; 0 until that is known */
    Dictionary keys;      /* of the neurons, in order of appearance */
    Cell *neurons;
    size_t neuron_capacity;
    SpikeStore store;
} SpikeRate;

static uint32_t neuron_number(SpikeRate *self, Cell neuron) {
    uint64_t key = cell_key(neuron);
    size_t number = dictionary_add(&self->keys, &key, sizeof key);
    RESERVE(self->neurons, self->neuron_capacity, number + 1);
    self->neurons[number] = neuron;
    return (uint32_t)number;
}

static bool start_spikes(SpikeRate *self, const Stage *stage, const Table *model, Error *err) {
    const Names *named = &self->course.settings->neurons;
    table_add_columns_of(&self->table, model);
    self->neuron_column = self->clock_column = SIZE_MAX;
    table_has(model, CLOCK_COLUMN, &self->clock_column);
    bool has_neurons = table_has(model, "neuron", &self->neuron_column);
    if (!table_find(model, "time", &self->time_column, err) ||
        (named->count > 0 && !table_find(model, "neuron", &self->neuron_column, err))) {
        return FAIL_WITHIN(err, "--spikes");
    }
    for (size_t i = 0; i < named->count; i++) {
        neuron_number(self, cell_of_text(named->items[i]));
    }
    if (!has_neurons) {
        neuron_number(self, 1);
    }
    self->counted = self->keys.count;
    return self->counted > 0 || !stage->opening.live ||
           FAIL(err, "the neurons of a live stream must be known at its start; give --neurons");
}

static bool take_spikes(SpikeRate *self, const Stage *stage, Error *err) {
    Table *table = &self->table;
    table_drop_rows(table, table->row_count);
    if (!inlet_rows(stage->inlet, table, err) || !table_numbers(table, self->time_column, err)) {
        return false;
    }
    for (size_t row = 0; row < table->row_count; row++) {
        double time = table->columns[self->time_column].cells[row];
        Cell clock =
            self->clock_column == SIZE_MAX ? 1 : table->columns[self->clock_column].cells[row];
        Cell neuron =
            self->neuron_column == SIZE_MAX ? 1 : table->columns[self->neuron_column].cells[row];
        if (!isfinite(time) || !(clock >= 1 && clock <= INT32_MAX) || cell_is_missing(neuron)) {
            return FAIL(
                err,
                "row %zu of '%s' has no time, clock or neuron; drop such rows with derive --where",
                table_row_number(table, row), self->course.settings->spikes);
        }
        spike_store_add(&self->store, (Spike){time, (int32_t)clock, neuron_number(self, neuron)});
    }
    return self->keys.count <= MAX_AXIS_SIZE ||
           FAIL(err, "there are over %d neurons; is 'neuron' the right column?", MAX_AXIS_SIZE);
}

/* Numbers in order, and then labels. */
static int compare_neurons(const void *left, const void *right) {
    Cell a = *(const Cell *)left;
    Cell b = *(const Cell *)right;
    if (cell_is_label(a) && cell_is_label(b)) {
        return strverscmp(cell_name(a), cell_name(b));
    }
    return cell_is_label(a) || cell_is_label(b) ? cell_is_label(a) - cell_is_label(b)
                                                : compare_doubles(&a, &b);
}

static void sort_neurons(SpikeRate *self) {
    size_t count = self->keys.count;
    OWNED uint32_t *places = NEW(uint32_t, count);
    Cell *sorted = cells_copy(self->neurons, count);
    qsort(sorted, count, sizeof(Cell), compare_neurons);
    for (size_t i = 0; i < count; i++) {
        places[neuron_number(self, sorted[i])] = (uint32_t)i;
    }
    free(self->neurons);
    self->neurons = sorted;
    self->neuron_capacity = self->counted = count;
    for (size_t i = 0; i < self->store.count; i++) {
        self->store.spikes[i].neuron = places[self->store.spikes[i].neuron];
    }
}

static void reach(SpikeRate *self, Mark mark) {
    Mark *reached = &self->course.measure.reached;
    spike_store_sort(&self->store);
    self->course.unit_count = self->counted;
    self->course.labels = self->neurons;
    if (mark.clock > reached->clock ||
        (mark.clock == reached->clock && mark.time > reached->time)) {
        *reached = mark;
    }
}

/* A name that no spike has is a slip, unless the neuron may just have been silent so far. */
static bool check_named(const SpikeRate *self, Error *err) {
    OWNED bool *fired = NEW(bool, self->keys.count);
    for (size_t i = 0; i < self->store.count; i++) {
        fired[self->store.spikes[i].neuron] = true;
    }
    for (size_t i = 0; i < self->counted; i++) {
        if (!fired[i]) {
            return FAIL(err, "'%s' has no spike of neuron '%s'; check --neurons",
                        self->course.settings->spikes, cell_name(self->neurons[i]));
        }
    }
    return true;
}

static bool end_spikes(SpikeRate *self, const Stage *stage, Error *err) {
    if (!stage->opening.live && self->store.count == 0) {
        return FAIL(err, "the table '%s' has no spikes", self->course.settings->spikes);
    }
    if (self->counted == 0) {
        sort_neurons(self);
    } else if (!stage->opening.live && !check_named(self, err)) {
        return false;
    }
    reach(self, (Mark){INT64_MAX, 0});
    return true;
}

/* A file's spikes may be in any order, but live ones come in order of time. */
static void follow(SpikeRate *self, const Frame *frame) {
    const EpochSettings *windows = &self->course.settings->windows;
    if (self->store.count < SPIKES_AT_AN_END) {
        return;
    }
    Mark before = self->course.measure.reached;
    before.time -= windows->history + fmax(windows->width, 0) +
                   fmax(windows->window.to - windows->window.from,
                        windows->baseline_window.to - windows->baseline_window.from);
    const Spike *last = &self->store.spikes[self->store.count - 1];
    reach(self, frame->kind == FRAME_MARK ? frame->mark : (Mark){last->clock, last->time});
    spike_store_forget(&self->store, before);
}

static bool take_frame(EpochMeasure *measure, Stage *stage, const Frame *frame, Error *err) {
    SpikeRate *self = (SpikeRate *)measure;
    const char *name = self->course.settings->spikes;
    if (frame->kind == FRAME_CLOSE) {
        return measure->reached.clock > 0 ||
               FAIL(err, "the input has no table '%s' beside the trials, but has %s; see --spikes",
                    name, inlet_stream_names(stage->inlet));
    }
    /* acquire calls the table of NAME=FILE.csv by the second of these. */
    if (frame->kind == FRAME_TABLE && !self->stream &&
        (frame->stream == intern(name) || frame->stream == intern_format("%s.trials", name))) {
        self->stream = frame->stream;
    }
    if (!frame->table || frame->stream != self->stream) {
        return true;
    }
    if (frame->kind == FRAME_TABLE || frame->kind == FRAME_END) {
        return frame->kind == FRAME_END ? end_spikes(self, stage, err)
                                        : start_spikes(self, stage, frame->table, err);
    }
    self->store.in_gap |= frame->kind == FRAME_GAP;
    if (frame->kind == FRAME_ROWS && !take_spikes(self, stage, err)) {
        return false;
    }
    if (stage->opening.live) {
        follow(self, frame);
    }
    return true;
}

/* Adds each neuron's spikes in a window to counts that lie `stride` apart. */
static void count_spikes(const SpikeRate *self, ClockWindow window, double *counts, size_t stride) {
    const SpikeStore *store = &self->store;
    size_t end = spike_store_find(store, window.clock, window.times.to - TIE);
    for (size_t i = spike_store_find(store, window.clock, window.times.from - TIE); i < end; i++) {
        if (store->spikes[i].neuron < self->counted) {
            counts[store->spikes[i].neuron * stride]++;
        }
    }
}

static ClockWindow window_of(const WindowSeries *series, size_t i) {
    double time = series_time(series, i);
    return (ClockWindow){series->clock, {time + series->window.from, time + series->window.to}};
}

/* Neurons x windows, in Hz, for the caller to free. */
static double *rates_of(const SpikeRate *self, const WindowSeries *series) {
    size_t size = self->course.unit_count * series->count;
    double *rates = NEW(double, size);
    for (size_t w = 0; w < series->count; w++) {
        count_spikes(self, window_of(series, w), rates + w, series->count);
    }
    for (size_t i = 0; i < size; i++) {
        rates[i] /= series->window.to - series->window.from;
    }
    return rates;
}

/* Its spread is that of steps as long as the window's own. */
static void read_baseline(const SpikeRate *self, const WindowSeries *whole, const double *means,
                          Readings *readings) {
    const CourseSettings *settings = self->course.settings;
    WindowSeries steps = *whole;
    if (settings->scale == SCALE_Z) {
        steps.step =
            settings->windows.width > 0 ? settings->windows.width : settings->windows.every;
        steps.count = (size_t)fmin(steps_within(whole->window, steps.step),
                                   (double)MAX_BLOCK_CELLS / (double)self->course.unit_count);
        steps.window.to = steps.window.from + steps.step;
    }
    OWNED double *rates = rates_of(self, &steps);
    for (size_t unit = 0; unit < self->course.unit_count; unit++) {
        course_set_baseline(&self->course, readings, unit, means[unit], rates + unit * steps.count,
                            steps.count);
    }
}

static Readings *read_rates(EpochMeasure *measure, Sampler *sampler, const EpochWindows *epoch) {
    (void)sampler;
    const SpikeRate *self = (SpikeRate *)measure;
    const WindowSeries *series = &epoch->series;
    Readings *readings = course_readings_new(&self->course, epoch);
    Interval extent = spike_store_extent(&self->store, series->clock);
    OWNED double *rates = rates_of(self, series);
    for (size_t w = 0; w < series->count; w++) {
        EpochStatus status = epoch->failure
                                 ? epoch->failure
                                 : spike_store_judge(&self->store, window_of(series, w), extent);
        if (epoch->kind == WINDOW_BASELINE && status == EPOCH_OK) {
            read_baseline(self, series, rates, readings);
            continue;
        }
        for (size_t unit = 0; unit < self->course.unit_count; unit++) {
            *course_values(&self->course, readings, unit, w) =
                (float)rates[unit * series->count + w];
            course_judge(&self->course, readings, unit, w, status);
        }
    }
    return readings;
}

static void release(EpochMeasure *measure) {
    SpikeRate *self = (SpikeRate *)measure;
    table_free(&self->table);
    dictionary_free(&self->keys);
    spike_store_free(&self->store);
    free(self->neurons);
    free(self);
}

EpochMeasure *spike_rate_new(const CourseSettings *settings) {
    SpikeRate *self = NEW(SpikeRate, 1);
    course_init(&self->course, settings, "rate");
    self->course.axis = "neuron";
    self->course.unit = "Hz";
    EpochMeasure *measure = &self->course.measure;
    measure->side = take_frame;
    measure->read = read_rates;
    measure->free = release;
    return measure;
}
