#include "downsample/line_fir.h"

#include "base/memory.h"
#include "base/simd_math.h"

#include <string.h>

/* Outputs in progress at once. */
enum { SUMS = 4, BATCH = 256 };

typedef float FourFloats VECTOR_OF(16);
typedef int32_t FourInts VECTOR_OF(16);

struct LineFir {
    double step;
    size_t lead;
    size_t tap_count;
    size_t phase_count;
    size_t vector_count; /* of a set of taps */
    Floats *sets;

    float *inputs;
    size_t capacity;
    size_t filled;
    size_t dropped; /* inputs discarded before those */
    size_t made;
};

/* The last vector ends with the last tap, and so may overlap the one before. Reading past the taps
 * instead would bring in inputs that have not come yet. */
static size_t vector_start(const LineFir *self, size_t vector) {
    return size_min(vector * FLOAT_LANES, self->tap_count - FLOAT_LANES);
}

LineFir *line_fir_new(const Antialias *shape, size_t lead, size_t chunk) {
    LineFir *self = NEW(LineFir, 1);
    size_t set_count = shape->phase_count + 1;
    *self = (LineFir){shape->step, lead, shape->tap_count, shape->phase_count,
                      divide_up(shape->tap_count, FLOAT_LANES)};
    self->sets = NEW_ALIGNED(Floats, set_count * self->vector_count);
    for (size_t set = 0; set < set_count; set++) {
        const float *taps = shape->taps + set * shape->tap_count;
        for (size_t k = 0; k < shape->tap_count; k++) {
            size_t v = k / FLOAT_LANES;
            self->sets[set * self->vector_count + v][k - vector_start(self, v)] = taps[k];
        }
    }
    self->capacity = chunk + 2 * shape->tap_count;
    self->inputs = NEW(float, self->capacity);
    line_fir_restart(self);
    return self;
}

void line_fir_restart(LineFir *fir) {
    fir->filled = fir->lead;
    fir->dropped = fir->made = 0;
    memset(fir->inputs, 0, fir->lead * sizeof(float));
}

void line_fir_free(LineFir *fir) {
    if (fir) {
        free(fir->sets);
        free(fir->inputs);
        free(fir);
    }
}

/* Through signed integers, which CPUs convert quickly. */
static inline double position(const LineFir *self, size_t output) {
    return (double)(int64_t)output * self->step;
}

static inline size_t first_input(const LineFir *self, size_t output) {
    return (size_t)(int64_t)position(self, output) - self->dropped;
}

float *line_fir_extend(LineFir *fir, size_t count) {
    if (fir->filled + count > fir->capacity) {
        size_t used = first_input(fir, fir->made);
        fir->filled -= used;
        fir->dropped += used;
        memmove(fir->inputs, fir->inputs + used, fir->filled * sizeof(float));
    }
    fir->filled += count;
    return fir->inputs + fir->filled - count;
}

size_t line_fir_ready(const LineFir *fir) {
    double spare = (double)(fir->dropped + fir->filled) - (double)fir->tap_count;
    size_t end = (size_t)fmax(spare / fir->step - 1, (double)fir->made);
    while (first_input(fir, end) + fir->tap_count <= fir->filled) {
        end++;
    }
    return end - fir->made;
}

/* The total of each vector, added in the same order for each. */
VECTOR_INLINE FourFloats totals(const Floats sums[SUMS]) {
    Floats pairs[2];
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; i++) {
        Floats a = sums[2 * i];
        Floats b = sums[2 * i + 1];
        pairs[i] = __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14) +
                   __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
    }
    Floats halves = __builtin_shufflevector(pairs[0], pairs[1], 0, 2, 8, 10, 4, 6, 12, 14) +
                    __builtin_shufflevector(pairs[0], pairs[1], 1, 3, 9, 11, 5, 7, 13, 15);
    return __builtin_shufflevector(halves, halves, 0, 1, 2, 3) +
           __builtin_shufflevector(halves, halves, 4, 5, 6, 7);
}

/* Where four outputs find their inputs and their taps. */
typedef struct {
    FourInts inputs;
    FourInts sets;
    FourFloats shares; /* of the way to the next set */
} Places;

/* The whole parts of small numbers that are not below zero. The numbers are left with the rest. */
VECTOR_INLINE FourInts split(Doubles *numbers) {
    FourInts whole = __builtin_convertvector(*numbers, FourInts);
    *numbers -= (Doubles){whole[0], whole[1], whole[2], whole[3]};
    return whole;
}

/* Of the outputs from `first` on. None lies past the position `last`. */
VECTOR_INLINE Places find_places(const LineFir *self, size_t first, double last) {
    Doubles at = ((double)(int64_t)first + (Doubles){0, 1, 2, 3}) * self->step;
    at = doubles_min(at, doubles_of(last)) - (double)(int64_t)self->dropped;
    FourInts inputs = split(&at);
    at *= (double)(int64_t)self->phase_count;
    FourInts sets = split(&at) * (int32_t)self->vector_count;
    return (Places){inputs, sets, __builtin_convertvector(at, FourFloats)};
}

VECTOR_INLINE FourFloats make_outputs(const LineFir *self, bool between, const Places *places) {
    const float *inputs[SUMS];
    const Floats *sets[SUMS];
    Floats sums[SUMS];
    Floats next_sums[SUMS]; /* by the next set of taps */
#pragma GCC unroll 4
    for (size_t j = 0; j < SUMS; j++) {
        inputs[j] = self->inputs + places->inputs[j];
        sets[j] = self->sets + (between ? places->sets[j] : 0);
        sums[j] = next_sums[j] = (Floats){0};
    }
    for (size_t v = 0; v < self->vector_count; v++) {
        size_t start = vector_start(self, v);
#pragma GCC unroll 4
        for (size_t j = 0; j < SUMS; j++) {
            Floats x = *(const Floats *)(inputs[j] + start);
            sums[j] += sets[j][v] * x;
            if (between) {
                next_sums[j] += sets[j][self->vector_count + v] * x;
            }
        }
    }
#pragma GCC unroll 4
    for (size_t j = 0; j < SUMS; j++) {
        if (between) {
            sums[j] += places->shares[j] * (next_sums[j] - sums[j]);
        }
    }
    return totals(sums);
}

/* Places are found well before they are used, so that no sum waits for them. */
VECTOR_INLINE void make_all(const LineFir *self, bool between, size_t count, float *outputs) {
    double last = position(self, self->made + count - 1);
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = size_min(BATCH, count - first);
        Places places[BATCH / SUMS];
        FourFloats made[BATCH / SUMS];
        for (size_t i = 0; i < size; i += SUMS) {
            places[i / SUMS] = find_places(self, self->made + first + i, last);
        }
        for (size_t i = 0; i < size; i += SUMS) {
            made[i / SUMS] = make_outputs(self, between, &places[i / SUMS]);
        }
        memcpy(outputs + first, made, size * sizeof(float));
    }
}

VECTORISED void line_fir_run(LineFir *fir, float *outputs) {
    const LineFir self = *fir;
    size_t count = line_fir_ready(fir);
    if (self.phase_count > 0) {
        make_all(&self, true, count, outputs);
    } else {
        make_all(&self, false, count, outputs);
    }
    fir->made += count;
}
