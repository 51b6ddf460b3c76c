#include "dsp/downsampler.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "dsp/antialias.h"
#include "dsp/strips.h"

#include <string.h>

/* Sums in progress at once: enough to hide the latency of a multiply-add. */
enum { SUMS = 8 };

typedef struct {
    Decimator filter;
    Strips inputs;
    size_t filled;  /* rows of `inputs` in use */
    size_t dropped; /* rows discarded before them, counting from the zeros that lead the stretch */
    size_t made;    /* outputs so far */
    float *scratch;
} Step;

typedef struct {
    Transform transform;
    Layout in;
    Layout out;
    double ratio;
    size_t chunk;
    size_t step_count;
    Step steps[MAX_DECIMATORS];
    Strips results;
    double *levels;
    size_t taken; /* input rows of this stretch */
    char *output;
    size_t output_capacity;
    size_t output_count;
} Downsampler;

/* Evenly spaced weighted sums: of one strip at several times, or of several strips at one time. */
typedef struct {
    const Floats *in;
    size_t in_stride;
    Floats *out;
    size_t out_stride;
    size_t count;
} Sums;

VECTORISED static void convolve(Sums sums, const float *taps, size_t tap_count) {
    for (size_t first = 0; first < sums.count; first += SUMS) {
        const Floats *in[SUMS];
        Floats total[SUMS];
#pragma GCC unroll 8
        for (size_t j = 0; j < SUMS; j++) {
            in[j] = sums.in + size_min(first + j, sums.count - 1) * sums.in_stride;
            total[j] = (Floats){0};
        }
        for (size_t k = 0; k < tap_count; k++) {
#pragma GCC unroll 8
            for (size_t j = 0; j < SUMS; j++) {
                total[j] += taps[k] * in[j][k];
            }
        }
#pragma GCC unroll 8
        for (size_t j = 0; j < SUMS; j++) {
            sums.out[size_min(first + j, sums.count - 1) * sums.out_stride] = total[j];
        }
    }
}

static double position(const Step *step, size_t output) {
    return (double)output * step->filter.step;
}

/* Where the first input of an output lies in the strips. */
static size_t first_input(const Step *step, size_t output) {
    return (size_t)position(step, output) - step->dropped;
}

static size_t outputs_ready(const Step *step) {
    double last = (double)(step->dropped + step->filled) - (double)step->filter.tap_count;
    size_t end = size_max(step->made, last > 0 ? (size_t)(last / step->filter.step) : 0);
    while (first_input(step, end) + step->filter.tap_count <= step->filled) {
        end++;
    }
    return end - step->made;
}

/* Returns the row at which `count` more inputs go. */
static size_t make_room(Step *step, size_t count) {
    Strips *inputs = &step->inputs;
    if (step->filled + count > inputs->capacity) {
        size_t used = first_input(step, step->made);
        step->filled -= used;
        step->dropped += used;
        for (size_t s = 0; s < inputs->count; s++) {
            Floats *strip = inputs->rows + s * inputs->capacity;
            memmove(strip, strip + used, step->filled * sizeof *strip);
        }
    }
    step->filled += count;
    return step->filled - count;
}

static void decimate(Step *step, size_t count, Strips *out, size_t at) {
    const Decimator *filter = &step->filter;
    const Strips *in = &step->inputs;
    if (filter->phase_count == 0 && count >= SUMS) {
        for (size_t s = 0; s < in->count; s++) {
            Sums along = {in->rows + s * in->capacity + first_input(step, step->made),
                          (size_t)filter->step, out->rows + s * out->capacity + at, 1, count};
            convolve(along, filter->taps, filter->tap_count);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            double place = position(step, step->made + i);
            Sums across = {in->rows + first_input(step, step->made + i), in->capacity,
                           out->rows + at + i, out->capacity, in->count};
            convolve(across, decimator_taps(filter, place - floor(place), step->scratch),
                     filter->tap_count);
        }
    }
    step->made += count;
}

/* Carries what the first step holds through the cascade, and appends the results to the output. */
static void advance(Downsampler *self) {
    Step *last = &self->steps[self->step_count - 1];
    for (Step *step = self->steps; step < last; step++) {
        size_t count = outputs_ready(step);
        decimate(step, count, &step[1].inputs, make_room(&step[1], count));
    }
    size_t count = outputs_ready(last);
    decimate(last, count, &self->results, 0);
    size_t row_size = layout_row_size(self->out);
    RESERVE(self->output, self->output_capacity, (self->output_count + count + 1) * row_size);
    strips_store(&self->results, count, self->levels, self->out,
                 self->output + self->output_count * row_size);
    self->output_count += count;
}

static Rows run(Transform *transform, Rows rows) {
    Downsampler *self = (Downsampler *)transform;
    if (self->taken == 0 && rows.count > 0) {
        strips_find_levels(self->in, rows.samples, self->levels);
    }
    self->taken += rows.count;
    self->output_count = 0;
    for (size_t first = 0; first < rows.count; first += self->chunk) {
        Rows part = rows_part(rows, self->in, first, self->chunk);
        size_t at = make_room(self->steps, part.count);
        strips_load(&self->steps->inputs, at, self->in, part, self->levels);
        advance(self);
    }
    return (Rows){self->output, self->output_count};
}

static void repeat_last_input(Step *step, size_t count) {
    size_t at = make_room(step, count);
    for (size_t s = 0; s < step->inputs.count; s++) {
        Floats *strip = step->inputs.rows + s * step->inputs.capacity;
        for (size_t i = at; i < at + count; i++) {
            strip[i] = strip[at - 1];
        }
    }
}

static void restart(Downsampler *self) {
    self->taken = 0;
    for (Step *step = self->steps; step < self->steps + self->step_count; step++) {
        step->filled = step->filter.lead;
        step->dropped = 0;
        step->made = 0;
        for (size_t s = 0; s < step->inputs.count; s++) {
            memset(step->inputs.rows + s * step->inputs.capacity, 0, step->filled * sizeof(Floats));
        }
    }
}

static Rows finish(Transform *transform) {
    Downsampler *self = (Downsampler *)transform;
    /* The margin keeps a rounded ratio from adding an output at the very end of the stretch. */
    size_t total = (size_t)ceil((double)self->taken / self->ratio - 1e-6);
    size_t owed = total - self->steps[self->step_count - 1].made;
    self->output_count = 0;
    while (self->output_count < owed) {
        repeat_last_input(self->steps, size_min(self->chunk, (size_t)ceil(self->ratio)));
        advance(self);
    }
    restart(self);
    return (Rows){self->output, owed};
}

static void release(Transform *transform) {
    Downsampler *self = (Downsampler *)transform;
    for (size_t i = 0; i < self->step_count; i++) {
        free(self->steps[i].filter.taps);
        free(self->steps[i].scratch);
        strips_free(&self->steps[i].inputs);
    }
    strips_free(&self->results);
    free(self->levels);
    free(self->output);
    free(self);
}

Transform *downsampler_new(Layout layout, double ratio) {
    Downsampler *self = NEW(Downsampler, 1);
    self->transform = (Transform){run, finish, release, layout_output_type(layout)};
    self->in = layout;
    self->out = (Layout){self->transform.type, layout.channel_count};
    self->ratio = ratio;
    self->chunk = strips_chunk(layout.channel_count);
    self->levels = strips_new_levels(layout.channel_count);

    Decimator filters[MAX_DECIMATORS];
    self->step_count = antialias_design(ratio, filters);
    size_t most = self->chunk; /* inputs that reach a step at once */
    for (size_t i = 0; i < self->step_count; i++) {
        self->steps[i] = (Step){
            .filter = filters[i],
            .inputs = strips_new(layout.channel_count, most + 2 * filters[i].tap_count),
            .scratch = NEW(float, filters[i].tap_count),
        };
        most = (size_t)((double)most / filters[i].step) + 2;
    }
    self->results = strips_new(layout.channel_count, most);
    restart(self);
    return &self->transform;
}
