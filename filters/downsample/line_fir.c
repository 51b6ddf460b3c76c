#include "downsample/line_fir.h"

#include "base/memory.h"
#include "base/simd_math.h"

#include <string.h>

/* Outputs in progress at once. */
enum { SUMS = 4 };

typedef float FourFloats VECTOR_OF(16);
typedef int32_t FourInts VECTOR_OF(16);

/* A vector of taps, and how they change on the way to the next set. */
typedef struct {
    Floats taps;
    Floats slopes;
} TapVector;

struct LineFir {
    double step;
    size_t lead;
    size_t tap_count;
    size_t phase_count;
    size_t vector_count; /* of a set of taps */
    TapVector *sets;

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
    size_t set_count = size_max(shape->phase_count, 1);
    *self = (LineFir){shape->step, lead, shape->tap_count, shape->phase_count,
                      divide_up(shape->tap_count, FLOAT_LANES)};
    self->sets = NEW_ALIGNED(TapVector, set_count * self->vector_count);
    for (size_t set = 0; set < set_count; set++) {
        const float *taps = shape->taps + set * shape->tap_count;
        for (size_t k = 0; k < shape->tap_count; k++) {
            TapVector *vector = &self->sets[set * self->vector_count + k / FLOAT_LANES];
            size_t lane = k - vector_start(self, k / FLOAT_LANES);
            vector->taps[lane] = taps[k];
            vector->slopes[lane] =
                shape->phase_count > 0 ? taps[k + shape->tap_count] - taps[k] : 0;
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

/* The whole parts of numbers that are small and not below zero, which are left with the rest. */
VECTOR_INLINE FourInts split(Doubles *numbers) {
    FourInts whole = __builtin_convertvector(*numbers, FourInts);
    *numbers -= (Doubles){whole[0], whole[1], whole[2], whole[3]};
    return whole;
}

/* Outputs from `first` on. Past `last`, that one is made again. */
VECTOR_INLINE FourFloats make_outputs(const LineFir *self, bool between, double first,
                                      double last) {
    Doubles places = doubles_min(first + (Doubles){0, 1, 2, 3}, doubles_of(last)) * self->step;
    /* The maximum changes nothing, but stops a fused multiply-add, which would round differently
     * from first_input. */
    places = doubles_max(places, (Doubles){0}) - (double)(int64_t)self->dropped;
    FourInts starts = split(&places);
    places *= (double)(int64_t)self->phase_count;
    FourInts phases = split(&places);
    FourFloats shares = __builtin_convertvector(places, FourFloats);
    const float *inputs[SUMS];
    const TapVector *sets[SUMS];
    Floats sums[SUMS];
#pragma GCC unroll 4
    for (size_t j = 0; j < SUMS; j++) {
        inputs[j] = self->inputs + starts[j];
        sets[j] = self->sets + (between ? (size_t)phases[j] * self->vector_count : 0);
        sums[j] = (Floats){0};
    }
    for (size_t v = 0; v < self->vector_count; v++) {
        size_t start = vector_start(self, v);
#pragma GCC unroll 4
        for (size_t j = 0; j < SUMS; j++) {
            Floats taps = sets[j][v].taps;
            if (between) {
                taps += shares[j] * sets[j][v].slopes;
            }
            sums[j] += taps * *(const Floats *)(inputs[j] + start);
        }
    }
    return totals(sums);
}

VECTOR_INLINE void make_all(const LineFir *self, bool between, size_t count, float *outputs) {
    for (size_t i = 0; i < count; i += SUMS) {
        FourFloats made = make_outputs(self, between, (double)(int64_t)(self->made + i),
                                       (double)(int64_t)(self->made + count - 1));
        if (i + SUMS <= count) {
            *(FourFloats *)(outputs + i) = made;
        } else {
            memcpy(outputs + i, &made, (count - i) * sizeof(float));
        }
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
