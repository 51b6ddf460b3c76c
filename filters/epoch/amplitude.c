#include "epoch/amplitude.h"

#include "base/limits.h"
#include "base/memory.h"
#include "dsp/grid.h"

typedef struct {
    Course course;
    Outputs outputs;
    Cell *lags;
    double *track; /* a series' rows of one channel */
    double *mean;  /* and of its group */
} Amplitude;

static bool keeps_samples(const Amplitude *self) {
    return isnan(self->course.settings->windows.every);
}

/* So that lag 0 is the sample nearest the event, whatever the window. */
static void adjust(EpochMeasure *measure, const Signal *signal, WindowSeries *models) {
    for (WindowKind kind = 0; keeps_samples((Amplitude *)measure) && kind < WINDOW_KINDS; kind++) {
        Interval *window = &models[kind].window;
        *window = (Interval){round(window->from * signal->rate) / signal->rate,
                             round(window->to * signal->rate) / signal->rate};
    }
}

static bool list_lags(Amplitude *self, const Sampler *sampler, Error *err) {
    Interval window = sampler->models[WINDOW_MAIN].window;
    double rate = sampler->signal->rate;
    size_t count = (size_t)sampler_window_rows(sampler, window);
    if (count > MAX_AXIS_SIZE) {
        return FAIL(err, "the window has over %d samples; downsample first, or give --every",
                    MAX_AXIS_SIZE);
    }
    self->lags = NEW(Cell, count);
    for (size_t i = 0; i < count; i++) {
        self->lags[i] = (round(window.from * rate) + (double)i) / rate;
    }
    self->course.points = count;
    self->course.samples = self->lags;
    return true;
}

static bool start(EpochMeasure *measure, Sampler *sampler, Error *err) {
    Amplitude *self = (Amplitude *)measure;
    const Names *groups = &self->course.settings->groups;
    Outputs *outputs = &self->outputs;
    if (!(groups->count > 0 ? outputs_add_groups(outputs, sampler->signal, groups, err)
                            : outputs_add_neural(outputs, sampler->signal, true, err)) ||
        !sampler_require(sampler, (SampleNeeds){outputs}, err) ||
        (keeps_samples(self) && !list_lags(self, sampler, err))) {
        return false;
    }
    self->course.axis = "channel";
    self->course.unit_count = outputs->count;
    self->course.labels = outputs->labels;
    self->course.unit = outputs->unit;
    self->track = NEW(double, (size_t)sampler->needed);
    self->mean = NEW(double, (size_t)sampler->needed);
    return true;
}

static void read_pool(const Amplitude *self, const Sampler *sampler, Pool pool, Span rows) {
    size_t count = (size_t)span_length(rows);
    memset(self->mean, 0, count * sizeof(double));
    for (const size_t *track = pool.tracks; track < pool.tracks + pool.count; track++) {
        const Channel *channel = &sampler->signal->channels[self->outputs.channels[*track]];
        double gain = channel->gain / (double)pool.count;
        double offset = channel->offset / (double)pool.count;
        ring_read(&sampler->ring, *track, rows, 0, self->track);
        for (size_t i = 0; i < count; i++) {
            self->mean[i] += self->track[i] * gain + offset;
        }
    }
}

static void read_output(const Amplitude *self, Sampler *sampler, const WindowRun *run,
                        size_t output, WindowKind kind, Readings *readings) {
    const Course *course = &self->course;
    Pool pool = self->outputs.pools[output];
    Span all = window_run_rows(run);
    bool sound = !sampler_judge(sampler, run, all, (Reach){0, 0}, pool);
    read_pool(self, sampler, pool, all);
    for (size_t w = 0; w < run->windows.count; w++) {
        Span rows = run->windows.spans[w];
        const double *samples = self->mean + (rows.first - all.first);
        size_t count = (size_t)span_length(rows);
        float *values = course_values(course, readings, output, run->first + w);
        EpochStatus status =
            sound ? EPOCH_OK : sampler_judge(sampler, run, rows, (Reach){0, 0}, pool);
        if (kind == WINDOW_BASELINE && status == EPOCH_OK) {
            course_set_baseline(course, readings, output, grid_sum(samples, count) / (double)count,
                                samples, count);
            continue;
        }
        if (kind == WINDOW_MAIN && course->samples) {
            for (size_t i = 0; i < count; i++) {
                values[i] = (float)samples[i];
            }
        } else {
            *values = (float)(grid_sum(samples, count) / (double)count);
        }
        course_judge(course, readings, output, run->first + w, status);
    }
}

static Readings *read_amplitudes(EpochMeasure *measure, Sampler *sampler,
                                 const EpochWindows *epoch) {
    const Amplitude *self = (Amplitude *)measure;
    Readings *readings = course_readings_new(&self->course, epoch);
    for (WindowRun run = {0}; sampler_next_run(sampler, epoch, &run);) {
        for (size_t output = 0; output < self->outputs.count; output++) {
            if (run.status == EPOCH_OK) {
                read_output(self, sampler, &run, output, epoch->kind, readings);
                continue;
            }
            for (size_t w = run.first; w < run.first + run.windows.count; w++) {
                course_judge(&self->course, readings, output, w, run.status);
            }
        }
    }
    return readings;
}

static void release(EpochMeasure *measure) {
    Amplitude *self = (Amplitude *)measure;
    outputs_free(&self->outputs);
    free(self->lags);
    free(self->track);
    free(self->mean);
    free(self);
}

EpochMeasure *amplitude_new(const CourseSettings *settings) {
    Amplitude *self = NEW(Amplitude, 1);
    course_init(&self->course, settings, "amplitude");
    EpochMeasure *measure = &self->course.measure;
    measure->adjust = adjust;
    measure->start = start;
    measure->read = read_amplitudes;
    measure->free = release;
    return measure;
}
