#include "downsample/downsampler.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "downsample/line_downsampler.h"

#include <string.h>

/* Sums in progress at once: enough to hide the latency of a multiply-add. */
enum { SUMS = 8 };
/* Fewer channels than this are filtered one by one. */
enum { FEWEST_SIDE_BY_SIDE = 5 };

typedef struct {
    Transform transform;
    Loader loader;
    double ratio;
    Antialias filter;
    size_t chunk;
    char *last_row;
    size_t taken; /* rows of the stretch so far */
    size_t made;  /* and outputs */
    Batch batch;

    LineDownsampler *lines; /* either this, or the rest */
    Comb *comb;             /* NULL when there is none */
    float *scratch;
    Tiles inputs;   /* of the low-pass */
    size_t filled;  /* rows of them in use */
    size_t dropped; /* rows discarded before those, counting the zeros that lead the stretch */
    Tiles results;
} Downsampler;

/* Evenly spaced weighted sums: of one tile at several times, or of several tiles at one time. */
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

static double position(const Downsampler *self, size_t output) {
    return (double)output * self->filter.step;
}

/* Where the first input of an output lies in the tiles. */
static size_t first_input(const Downsampler *self, size_t output) {
    return (size_t)position(self, output) - self->dropped;
}

static size_t outputs_ready(const Downsampler *self) {
    size_t end = self->made;
    while (first_input(self, end) + self->filter.tap_count <= self->filled) {
        end++;
    }
    return end - self->made;
}

/* Returns the row at which `count` more inputs go. */
static size_t make_room(Downsampler *self, size_t count) {
    Tiles *inputs = &self->inputs;
    if (self->filled + count > inputs->capacity) {
        size_t used = first_input(self, self->made);
        self->filled -= used;
        self->dropped += used;
        for (size_t s = 0; s < inputs->count; s++) {
            Floats *tile = inputs->rows + s * inputs->capacity;
            memmove(tile, tile + used, self->filled * sizeof *tile);
        }
    }
    self->filled += count;
    return self->filled - count;
}

static void low_pass(Downsampler *self, size_t count) {
    const Antialias *filter = &self->filter;
    const Tiles *in = &self->inputs;
    const Tiles *out = &self->results;
    if (filter->phase_count == 0 && count >= SUMS) {
        for (size_t s = 0; s < in->count; s++) {
            Sums along = {in->rows + s * in->capacity + first_input(self, self->made),
                          (size_t)filter->step, out->rows + s * out->capacity, 1, count};
            convolve(along, filter->taps, filter->tap_count);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            double place = position(self, self->made + i);
            Sums across = {in->rows + first_input(self, self->made + i), in->capacity,
                           out->rows + i, out->capacity, in->count};
            convolve(across, antialias_taps(filter, place - floor(place), self->scratch),
                     filter->tap_count);
        }
    }
    self->made += count;
}

/* Takes at most a chunk. */
static void advance(Downsampler *self, Rows rows) {
    if (self->lines) {
        self->made += line_downsampler_run(self->lines, &self->loader, rows, &self->batch);
        return;
    }
    if (self->comb) {
        size_t at = make_room(self, comb_yield(self->comb, rows.count));
        comb_run(self->comb, &self->loader, rows, &self->inputs, at);
    } else {
        tiles_load(&self->inputs, make_room(self, rows.count), &self->loader, rows);
    }
    size_t count = outputs_ready(self);
    if (count > 0) {
        low_pass(self, count);
        tiles_store(&self->results, count, self->loader.levels, self->batch.layout,
                    batch_extend(&self->batch, count));
    }
}

static Rows run(Transform *transform, Rows rows) {
    Downsampler *self = (Downsampler *)transform;
    Layout layout = self->loader.layout;
    if (rows.count == 0) {
        return rows;
    }
    if (self->taken == 0) {
        loader_find_levels(&self->loader, rows.samples);
    }
    self->taken += rows.count;
    for (size_t first = 0; first < rows.count; first += self->chunk) {
        advance(self, rows_part(rows, layout, first, self->chunk));
    }
    memcpy(self->last_row, rows_part(rows, layout, rows.count - 1, 1).samples,
           layout_row_size(layout));
    return batch_take(&self->batch);
}

static void restart(Downsampler *self) {
    self->filled = self->filter.lead;
    self->dropped = self->taken = self->made = 0;
    if (self->lines) {
        line_downsampler_restart(self->lines);
    }
    if (self->comb) {
        comb_restart(self->comb);
        self->filled--;
    }
    for (size_t s = 0; s < self->inputs.count; s++) {
        memset(self->inputs.rows + s * self->inputs.capacity, 0, self->filled * sizeof(Floats));
    }
}

static Rows finish(Transform *transform) {
    Downsampler *self = (Downsampler *)transform;
    /* The margin keeps a rounded ratio from adding an output at the very end of the stretch. */
    size_t total = (size_t)ceil((double)self->taken / self->ratio - 1e-6);
    size_t owed = total - self->made;
    while (self->made < total) {
        advance(self, (Rows){self->last_row, 1});
    }
    restart(self);
    return (Rows){batch_take(&self->batch).samples, owed};
}

static void release(Transform *transform) {
    Downsampler *self = (Downsampler *)transform;
    if (self->comb) {
        comb_free(self->comb);
    }
    line_downsampler_free(self->lines);
    loader_free(&self->loader);
    tiles_free(&self->inputs);
    tiles_free(&self->results);
    free(self->filter.taps);
    free(self->last_row);
    free(self->scratch);
    buffer_free(&self->batch.buffer);
    free(self);
}

double downsampler_reach(const Transform *transform) {
    const Antialias *filter = &((const Downsampler *)transform)->filter;
    size_t steps = filter->lead - (filter->phase_count > 0);
    return (double)(steps * filter->comb.factor + 2 * (filter->comb.factor - 1));
}

Transform *downsampler_new(Layout layout, double ratio) {
    Downsampler *self = NEW(Downsampler, 1);
    self->transform = (Transform){run, finish, release, layout_output_type(layout)};
    self->loader = loader_new(layout);
    self->batch.layout = (Layout){self->transform.type, layout.channel_count};
    self->ratio = ratio;
    self->filter = antialias_design(ratio);
    self->last_row = NEW(char, layout_row_size(layout));
    size_t most = tiles_chunk(layout.channel_count); /* inputs that reach the low-pass at once */
    if (layout.channel_count < FEWEST_SIDE_BY_SIDE) {
        self->chunk = most;
        self->lines = line_downsampler_new(&self->filter, layout.channel_count, self->chunk);
        return &self->transform;
    }
    if (self->filter.comb.factor > 1) {
        self->comb = comb_new(self->filter.comb, layout.channel_count);
    }
    self->chunk = most * self->filter.comb.factor;
    self->scratch = NEW(float, self->filter.tap_count);
    self->inputs = tiles_new(layout.channel_count, most + 2 * self->filter.tap_count);
    self->results = tiles_new(layout.channel_count, (size_t)((double)most / self->filter.step) + 2);
    restart(self);
    return &self->transform;
}
