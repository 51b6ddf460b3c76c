#include "downsample/comb.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

/* Each input counts towards ORDER outputs. Two tiles go together, which shares the loading of the
 * taps and keeps enough sums in progress to hide their latency. */
enum { ORDER = COMB_ORDER, PAIR = 2, CHUNK_BYTES = 16 << 10, MIN_CHUNK = 32 };

typedef struct {
    Floats sums[PAIR][ORDER]; /* the newest output first */
} PairState;

struct Comb {
    size_t factor;
    size_t phase; /* inputs since the last output */
    float *taps;  /* factor x ORDER */
    size_t pair_count;
    PairState *pairs;
};

/* The offset of a pair of zeros, in radians an input sample. */
static double tuning(CombShape shape, int pair) {
    return 2 * M_PI * shape.guard * cos(M_PI * (2 * pair + 1) / (2 * ORDER)) / (double)shape.factor;
}

static double moving_sum_gain(double length, double angle) {
    return angle == 0 ? length : sin(length * angle / 2) / sin(angle / 2);
}

double comb_gain(CombShape shape, double frequency) {
    double length = (double)shape.factor;
    double angle = 2 * M_PI * frequency / length;
    double gain = 1;
    for (int pair = 0; pair < ORDER / 2; pair++) {
        double offset = tuning(shape, pair);
        gain *= moving_sum_gain(length, angle - offset) * moving_sum_gain(length, angle + offset) /
                pow(moving_sum_gain(length, offset), 2);
    }
    return gain;
}

/* Passes `values` through two moving sums, tuned to opposite sides of zero. Together they are
 * (1 - 2 cos(length offset) / z^length + 1 / z^(2 length)) / (1 - 2 cos(offset) / z + 1 / z^2). */
static void apply_pair(double *values, size_t count, size_t length, double offset) {
    double middle = 2 * cos((double)length * offset);
    for (size_t i = count; i-- > length;) {
        values[i] += (i >= 2 * length ? values[i - 2 * length] : 0) - middle * values[i - length];
    }
    /* 2 cos(offset) is too near 2 to be rounded, so the recursion runs on differences. */
    double bend = pow(2 * sin(offset / 2), 2);
    double previous = 0;
    double slope = 0;
    for (size_t i = 0; i < count; i++) {
        slope += values[i] - bend * previous;
        values[i] = previous += slope;
    }
}

float *comb_response(CombShape shape) {
    size_t count = ORDER * shape.factor;
    OWNED double *response = NEW(double, count);
    response[ORDER - 1] = 1; /* so that the response ends with the last of the taps */
    double sum = 1;
    for (int pair = 0; pair < ORDER / 2; pair++) {
        apply_pair(response, count, shape.factor, tuning(shape, pair));
        sum *= pow(moving_sum_gain((double)shape.factor, tuning(shape, pair)), 2);
    }
    float *taps = NEW(float, count);
    for (size_t k = 0; k < count; k++) {
        taps[k] = (float)(response[k] / sum);
    }
    return taps;
}

Comb *comb_new(CombShape shape, size_t channel_count) {
    Comb *self = NEW(Comb, 1);
    self->factor = shape.factor;
    self->taps = NEW(float, ORDER *shape.factor);
    OWNED float *response = comb_response(shape);
    for (size_t k = 0; k < ORDER * shape.factor; k++) {
        self->taps[k % shape.factor * ORDER + k / shape.factor] = response[k];
    }
    self->pair_count = divide_up(divide_up(channel_count, FLOAT_LANES), PAIR);
    self->pairs = NEW_ALIGNED(PairState, self->pair_count);
    comb_restart(self);
    return self;
}

void comb_restart(Comb *comb) {
    comb->phase = 1; /* the middle tap is number 2 factor + 1 */
    memset(comb->pairs, 0, comb->pair_count * sizeof(PairState));
}

void comb_free(Comb *comb) {
    free(comb->taps);
    free(comb->pairs);
    free(comb);
}

size_t comb_yield(const Comb *comb, size_t count) {
    return (comb->phase + count) / comb->factor;
}

VECTOR_INLINE void add_input(Floats sums[ORDER], const float *taps, Floats x) {
    sums[0] += taps[0] * x;
    sums[1] += taps[1] * x;
    sums[2] += taps[2] * x;
    sums[3] += taps[3] * x;
}

VECTOR_INLINE Floats take_output(Floats sums[ORDER]) {
    Floats oldest = sums[3];
    sums[3] = sums[2];
    sums[2] = sums[1];
    sums[1] = sums[0];
    sums[0] = (Floats){0};
    return oldest;
}

/* Where one pair of tiles comes from and goes to. */
typedef struct {
    PairState *state;
    const double *levels;
    const char *in;
    size_t row_size;
    size_t tile_size;
    size_t count;
    Floats *out[PAIR]; /* the same twice, when the second tile is spare */
} Pass;

VECTOR_INLINE void run_pair_as(SampleType type, const Comb *comb, Pass pass) {
    const TileLevels levels[PAIR] = {tile_levels(pass.levels),
                                     tile_levels(pass.levels + FLOAT_LANES)};
    const Floats(*saved)[ORDER] = pass.state->sums;
    Floats first[ORDER] = {saved[0][0], saved[0][1], saved[0][2], saved[0][3]};
    Floats second[ORDER] = {saved[1][0], saved[1][1], saved[1][2], saved[1][3]};
    const float *taps = comb->taps + comb->phase * ORDER;
    const float *last = comb->taps + comb->factor * ORDER;
    for (size_t i = 0; i < pass.count; i++, pass.in += pass.row_size) {
        add_input(first, taps, tile_read(type, pass.in, &levels[0]));
        add_input(second, taps, tile_read(type, pass.in + pass.tile_size, &levels[1]));
        taps += ORDER;
        if (__builtin_expect(taps == last, false)) {
            taps = comb->taps;
            *pass.out[1]++ = take_output(second);
            *pass.out[0]++ = take_output(first);
        }
    }
    *pass.state = (PairState){
        {{first[0], first[1], first[2], first[3]}, {second[0], second[1], second[2], second[3]}}};
}

VECTORISED static void run_chunk(const Comb *comb, const Loader *loader, Rows rows, Tiles out,
                                 size_t at) {
    size_t tile_size = FLOAT_LANES * sample_size(loader->layout.type);
    size_t row_size = layout_row_size(loader->layout);
    for (size_t s = 0; s < out.count; s += PAIR) {
        Floats *first = out.rows + s * out.capacity + at;
        Pass pass = {
            .state = &comb->pairs[s / PAIR],
            .levels = loader->levels + s * FLOAT_LANES,
            .in = (const char *)rows.samples + s * tile_size,
            .row_size = row_size,
            .tile_size = tile_size,
            .count = rows.count,
            .out = {first, s + 1 < out.count ? first + out.capacity : first},
        };
        WITH_CONSTANT_TYPE(run_pair_as, loader->layout.type, comb, pass);
    }
}

void comb_run(Comb *comb, Loader *loader, Rows rows, Tiles *out, size_t at) {
    size_t chunk = size_max(MIN_CHUNK, CHUNK_BYTES / layout_row_size(loader->layout));
    Rows parts[2];
    loader_split(loader, rows, parts);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (size_t first = 0; first < parts[i].count; first += chunk) {
            Rows part = rows_part(parts[i], loader->layout, first, chunk);
            run_chunk(comb, loader, part, *out, at);
            at += comb_yield(comb, part.count);
            comb->phase = (comb->phase + part.count) % comb->factor;
        }
    }
}
