#include "coupling/synchrony_sums.h"

#include "base/memory.h"
#include "coupling/cross_spectrum.h"

#include <float.h>

enum { BATCH_BYTES = 8 << 20, MOST_BATCH = 128 };

/* The real parts of a track's slots, which its imaginary parts follow. */
VECTOR_INLINE Floats *slots_of(const Synchrony *self, size_t track, size_t v) {
    return self->batch + (v * self->tracks + track) * 2 * self->slots;
}

VECTOR_INLINE Floats inverse_magnitude(Complexes z) {
    return 1 / floats_sqrt(z.real * z.real + z.imaginary * z.imaginary + FLT_MIN);
}

VECTOR_INLINE void add_samples(const Synchrony *self, const Floats *a, const Floats *b,
                               size_t looks, Floats *totals) {
    Floats sums[SUM_KINDS] = {0};
    for (size_t slot = 0; slot < self->filled; slot += looks) {
        Complexes s = cross_spectrum(a + slot, b + slot, self->slots, looks);
        sums[CROSS_REAL] += s.real;
        sums[CROSS_IMAGINARY] += s.imaginary;
        sums[LAG_SIZE] += floats_magnitude(s.imaginary);
        sums[LAG_SQUARE] += s.imaginary * s.imaginary;
        if (self->needs_unit) {
            Floats scale = inverse_magnitude(s);
            sums[UNIT_REAL] += s.real * scale;
            sums[UNIT_IMAGINARY] += s.imaginary * scale;
        }
    }
#pragma GCC unroll SUM_KINDS
    for (size_t kind = 0; kind < SUM_KINDS; kind++) {
        if (kind < self->sum_count) {
            totals[kind] += sums[kind];
        }
    }
}

VECTOR_INLINE size_t second_track(const Synchrony *self, Link link) {
    return self->is_itc ? self->tracks - 1 : link.b;
}

/* These two add one vector of cells: to all the sums, or to the pair that starts at `kind`. */
VECTORISED static void add_by_sample(const Synchrony *synchrony, size_t v) {
    const Synchrony self = *synchrony;
    for (size_t i = 0; i < self.pairs->link_count; i++) {
        const Floats *a = slots_of(&self, self.pairs->links[i].a, v);
        const Floats *b = slots_of(&self, second_track(&self, self.pairs->links[i]), v);
        if (self.summed_looks == 1) {
            add_samples(&self, a, b, 1, sums_of(&self, i, v));
        } else {
            add_samples(&self, a, b, self.summed_looks, sums_of(&self, i, v));
        }
    }
}

WIDELY_VECTORISED static void add_at_once(const Synchrony *synchrony, size_t v, size_t kind) {
    const Synchrony self = *synchrony;
    for (size_t i = 0; i < self.pairs->link_count; i++) {
        const Floats *a = slots_of(&self, self.pairs->links[i].a, v);
        const Floats *b = slots_of(&self, second_track(&self, self.pairs->links[i]), v);
        Floats *totals = sums_of(&self, i, v) + kind;
        __builtin_prefetch(totals, 1);
        Complexes sum = cross_spectrum(a, b, self.slots, self.filled);
        totals[0] += sum.real;
        totals[1] += sum.imaginary;
    }
}

/* Adds the tracks' power, and then scales each look to a length of 1 if asked to. */
VECTORISED static void add_power(const Synchrony *self, size_t v, bool to_units) {
    for (size_t track = 0; track < self->tracks; track++) {
        Floats *own = slots_of(self, track, v);
        self->power[v * self->tracks + track] +=
            cross_spectrum(own, own, self->slots, self->filled).real;
        for (Floats *z = own; to_units && z < own + self->filled; z++) {
            Floats scale = inverse_magnitude((Complexes){z[0], z[self->slots]});
            z[0] *= scale;
            z[self->slots] *= scale;
        }
    }
}

/* Where a sample is one look, S / |S| is the cross-spectrum of the tracks' own unit vectors. Unless
 * the lags are wanted too, no sample of a link then has to be formed on its own. */
void synchrony_add_batch(Synchrony *self) {
    bool by_sample = self->sum_count == SUM_KINDS || (self->needs_unit && self->summed_looks > 1);
    bool by_units = self->needs_unit && !by_sample;
    for (size_t v = 0; self->filled > 0 && v < self->vectors; v++) {
        if (by_sample) {
            add_by_sample(self, v);
        } else {
            add_at_once(self, v, CROSS_REAL);
        }
        add_power(self, v, by_units);
        if (by_units) {
            add_at_once(self, v, UNIT_REAL);
        }
    }
    self->filled = 0;
}

static float track_scale(Synchrony *self, size_t track, const float complex *values) {
    if (self->scales[track] == 0) {
        float largest = 0;
        for (size_t c = 0; c < self->shape->components; c++) {
            largest = fmaxf(largest, cabsf(values[c]));
        }
        self->scales[track] = isnormal(largest) ? ldexpf(1, -ilogbf(largest)) : 0;
    }
    return self->scales[track];
}

/* Puts one look of every track in the next slot, from cell `first` on. */
VECTORISED static void stage_look(Synchrony *self, const float complex *values, size_t first) {
    size_t components = self->shape->components;
    const Synchrony fixed = *self;
    for (size_t track = 0; track < self->shape->tracks; track++, values += components) {
        float scale = track_scale(self, track, values);
        for (size_t c = 0; c < components;) {
            Floats *slot = slots_of(&fixed, track, (first + c) / FLOAT_LANES) + fixed.filled;
            size_t lane = (first + c) % FLOAT_LANES;
            if (lane == 0 && c + FLOAT_LANES <= components) {
                Complexes z = complexes_load(values + c);
                slot[0] = scale * z.real;
                slot[fixed.slots] = scale * z.imaginary;
                c += FLOAT_LANES;
            } else {
                slot[0][lane] = scale * crealf(values[c]);
                slot[fixed.slots][lane] = scale * cimagf(values[c++]);
            }
        }
    }
}

void synchrony_add(CouplingStatistic *statistic, const float complex *coefficients) {
    Synchrony *self = (Synchrony *)statistic;
    const SpectraShape *shape = self->shape;
    size_t look_size = shape->tracks * shape->components;
    for (size_t look = 0; look < shape->looks; look++) {
        for (size_t lag = 0; lag < shape->lags; lag++) {
            stage_look(self, coefficients + (lag * shape->looks + look) * look_size,
                       (lag * self->kept_looks + look % self->kept_looks) * shape->components);
        }
        self->filled += (look + 1) % self->kept_looks == 0;
        if (self->filled == self->slots) {
            synchrony_add_batch(self);
        }
    }
    self->sample_count += (double)shape->looks / (double)(self->kept_looks * self->summed_looks);
}

void synchrony_begin(CouplingStatistic *statistic, bool complete) {
    (void)complete;
    Synchrony *self = (Synchrony *)statistic;
    self->sample_count = 0;
    memset(self->scales, 0, self->tracks * sizeof(float));
    memset(self->power, 0, self->vectors * self->tracks * sizeof(Floats));
    memset(self->sums, 0,
           self->vectors * self->pairs->link_count * self->sum_count * sizeof(Floats));
}

void synchrony_make_batch(Synchrony *self) {
    size_t sample_bytes = self->vectors * self->tracks * self->summed_looks * sizeof(Complexes);
    /* Twice an odd number: the tracks start cache lines, but do not compete for the same sets. */
    size_t samples = size_min(BATCH_BYTES / sample_bytes, MOST_BATCH);
    self->slots = (samples < 4 ? 1 : samples / 4 * 4 + 2) * self->summed_looks;
    self->batch = NEW_ALIGNED(Floats, self->vectors * self->tracks * 2 * self->slots);
    for (size_t i = 0; self->is_itc && i < self->vectors * self->slots; i++) {
        slots_of(self, self->tracks - 1, i / self->slots)[i % self->slots] += 1;
    }
}
