/* The sums run over samples, each of which is a cross-spectrum S of two tracks. Across trials, a
 * sample is a trial, whose looks are added up first. Otherwise each look is a sample.
 *
 * Inter-trial coherence is the phase locking of a track to a constant, at each look on its own. */

#include "coupling/synchrony.h"

#include "base/memory.h"
#include "coupling/cross_spectrum.h"

#include <float.h>

enum { BATCH_BYTES = 8 << 20, MOST_BATCH = 128 };

/* The sums of one link, in eight cells. Those that no measure needs are left out from the end. */
enum {
    CROSS_REAL, /* of S */
    CROSS_IMAGINARY,
    UNIT_REAL, /* of S / |S| */
    UNIT_IMAGINARY,
    LAG_SIZE,   /* of |Im S| */
    LAG_SQUARE, /* of (Im S)^2 */
    SUM_KINDS
};

typedef struct {
    CouplingStatistic statistic;
    const CouplingSettings *settings;
    const Pairs *pairs;
    const SpectraShape *shape;
    bool is_itc;
    bool needs_unit;
    size_t kept_looks;   /* that are cells of their own: lags x kept_looks x components */
    size_t summed_looks; /* in one sample */
    size_t vectors;      /* of cells */
    size_t tracks;       /* with the constant, for itc */
    float *scales;       /* a power of two for each track, that keeps |S|^2 within range */
    size_t slots;        /* the looks that a batch has room for */
    size_t filled;
    Floats *batch; /* vectors x tracks x parts x slots */
    Floats *power;    /* vectors x tracks */
    size_t sum_count;
    Floats *sums; /* vectors x links x sum_count */
    double sample_count;
} Synchrony;

ResultNames synchrony_names(const CouplingSettings *settings) {
    const bool *wanted = settings->measures;
    ResultNames names = {.undefined = "flat"};
    for (CouplingMeasure measure = 0; measure < MEASURE_PAC; measure++) {
        if (wanted[measure]) {
            result_names_add(&names, coupling_measure_name(measure), "");
            names.biased += measure != MEASURE_WPLI;
        }
    }
    if (settings->scope == OVER_TRIALS && (wanted[MEASURE_PLV] || wanted[MEASURE_ITC])) {
        result_names_add(&names, "ppc", "");
    }
    result_names_add(&names, wanted[MEASURE_ITC] ? "mean_phase" : "phase_difference", "rad");
    return names;
}

VECTOR_INLINE Floats *sums_of(const Synchrony *self, size_t link, size_t v) {
    return self->sums + (v * self->pairs->link_count + link) * self->sum_count;
}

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

/* Adds one vector of cells to the pair of sums that starts at `kind`, or with SUM_KINDS to all. */
WIDELY_VECTORISED static void add_links(const Synchrony *synchrony, size_t v, size_t kind) {
    const Synchrony self = *synchrony;
    const Pairs pairs = *self.pairs;
    for (size_t i = 0; i < pairs.link_count; i++) {
        const Floats *a = slots_of(&self, pairs.links[i].a, v);
        const Floats *b = slots_of(&self, self.is_itc ? self.tracks - 1 : pairs.links[i].b, v);
        Floats *totals = sums_of(&self, i, v);
        if (kind < SUM_KINDS) {
            Complexes sum = cross_spectrum(a, b, self.slots, self.filled);
            totals[kind] += sum.real;
            totals[kind + 1] += sum.imaginary;
        } else if (self.summed_looks == 1) {
            add_samples(&self, a, b, 1, totals);
        } else {
            add_samples(&self, a, b, self.summed_looks, totals);
        }
    }
}

/* Where a sample is one look, S / |S| is the cross-spectrum of the tracks' own unit vectors. Unless
 * the lags are wanted too, no sample of a link then has to be formed on its own. */
WIDELY_VECTORISED static void add_batch(Synchrony *self) {
    bool by_sample = self->sum_count == SUM_KINDS || (self->needs_unit && self->summed_looks > 1);
    for (size_t v = 0; self->filled > 0 && v < self->vectors; v++) {
        add_links(self, v, by_sample ? SUM_KINDS : CROSS_REAL);
        bool to_units = self->needs_unit && !by_sample;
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
        if (to_units) {
            add_links(self, v, UNIT_REAL);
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

static void add(CouplingStatistic *statistic, const float complex *coefficients) {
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
            add_batch(self);
        }
    }
    self->sample_count += (double)shape->looks / (double)(self->kept_looks * self->summed_looks);
}

static void begin(CouplingStatistic *statistic, bool complete) {
    (void)complete;
    Synchrony *self = (Synchrony *)statistic;
    self->sample_count = 0;
    memset(self->scales, 0, self->tracks * sizeof(float));
    memset(self->power, 0, self->vectors * self->tracks * sizeof(Floats));
    memset(self->sums, 0, self->vectors * self->pairs->link_count * self->sum_count * sizeof(Floats));
}

/* Writes a link's results in one vector of cells, `self->vectors` apart: first the two parts of its
 * phasor, and then the rest in the order of their names. */
VECTOR_INLINE void link_results(const Synchrony *self, size_t index, size_t v, Floats *results) {
    const bool *wanted = self->settings->measures;
    const Floats zero = {0};
    Link link = self->pairs->links[index];
    const Floats *sums = sums_of(self, index, v);
    const Floats *power = self->power + v * self->tracks;
    Floats size = floats_sqrt(power[link.a]) * floats_sqrt(power[link.b]);
    Floats n = floats_select(size > 0, zero + (float)self->sample_count, zero + NAN);
    Complexes cross = {sums[CROSS_REAL] / size, sums[CROSS_IMAGINARY] / size};
    Complexes unit = {0};
    if (self->needs_unit) {
        unit = (Complexes){sums[UNIT_REAL] / n, sums[UNIT_IMAGINARY] / n};
    }
    Floats coherence = cross.real * cross.real + cross.imaginary * cross.imaginary;
    Floats locking = unit.real * unit.real + unit.imaginary * unit.imaginary;
    bool by_unit = self->needs_unit && !wanted[MEASURE_COHERENCE];
    *results = by_unit ? unit.real : cross.real;
    *(results += self->vectors) = by_unit ? unit.imaginary : cross.imaginary;
    if (wanted[MEASURE_COHERENCE]) {
        *(results += self->vectors) = floats_select(coherence > 1, zero + 1, coherence);
    }
    if (self->needs_unit) {
        *(results += self->vectors) = floats_select(locking > 1, zero + 1, floats_sqrt(locking));
    }
    if (wanted[MEASURE_WPLI]) {
        /* Identical tracks have no lag but for rounding, which must not be scaled up. */
        Floats lag_size = sums[LAG_SIZE] / size;
        Floats squares = sums[LAG_SQUARE] / size / size;
        Floats products = lag_size * lag_size - squares;
        *(results += self->vectors) = floats_select(
            products > 1e-12F, (cross.imaginary * cross.imaginary - squares) / products, 0 * n);
    }
    if (self->needs_unit) {
        results[self->vectors] = (n * locking - 1) / (n - 1);
    }
}

/* Adds `weight` times the mean over each band's components. */
VECTOR_INLINE void add_band_means(const Synchrony *self, const float *components, float weight,
                                  float *means) {
    const size_t *ends = self->shape->band_ends;
    size_t band_count = self->settings->bands.count;
    size_t band = 0;
    for (; band + FLOAT_LANES <= band_count && ends[band + FLOAT_LANES - 1] == band + FLOAT_LANES;
         band += FLOAT_LANES) {
        *(Floats *)(means + band) += weight * *(const Floats *)(components + band);
    }
    for (size_t c = band; band < band_count; band++) {
        float share = weight / (float)(ends[band] - c);
        for (; c < ends[band]; c++) {
            means[band] += share * components[c];
        }
    }
}

/* Turns the real parts into the phases. */
VECTOR_INLINE void find_phases(float *real, const float *imaginary, size_t count) {
    for (size_t first = 0; first < count; first += FLOAT_LANES) {
        size_t size = size_min(count - first, FLOAT_LANES) * sizeof(float);
        Complexes z = {0};
        memcpy(&z.real, real + first, size);
        memcpy(&z.imaginary, imaginary + first, size);
        Floats phase = complexes_phase(z);
        memcpy(real + first, &phase, size);
    }
}

WIDELY_VECTORISED static void end(CouplingStatistic *statistic, float *results) {
    Synchrony *self = (Synchrony *)statistic;
    const SpectraShape *shape = self->shape;
    const Pairs *pairs = self->pairs;
    size_t band_count = self->settings->bands.count;
    size_t block = shape->lags * pairs->count * band_count;
    size_t mean_count = synchrony_names(self->settings).count - 1;
    size_t width = self->vectors * FLOAT_LANES;
    /* Phase turns with time, so it is read at the middle of a step, or the start of a segment. */
    size_t phase_look =
        estimator_uses_filters(self->settings->bands.method) ? self->kept_looks / 2 : 0;
    float *real = results + mean_count * block;
    OWNED float *imaginary = NEW(float, block);
    OWNED Floats *own = NEW(Floats, (2 + MAX_RESULT_NAMES) * self->vectors);
    add_batch(self);
    for (size_t i = 0; i < pairs->link_count; i++) {
        for (size_t v = 0; v < self->vectors; v++) {
            link_results(self, i, v, own + v);
        }
        size_t pair = pairs->links[i].pair;
        float weight = 1 / (float)(self->kept_looks * pairs->sizes[pair]);
        for (size_t row = 0; row < shape->lags * self->kept_looks; row++) {
            const float *cells = (const float *)own + row * shape->components;
            size_t at = (row / self->kept_looks * pairs->count + pair) * band_count;
            if (row % self->kept_looks == phase_look) {
                add_band_means(self, cells, 1, real + at);
                add_band_means(self, cells + width, 1, imaginary + at);
            }
            for (size_t r = 0; r < mean_count; r++) {
                add_band_means(self, cells + (2 + r) * width, weight, results + r * block + at);
            }
        }
    }
    find_phases(real, imaginary, block);
}

static void release(CouplingStatistic *statistic) {
    Synchrony *self = (Synchrony *)statistic;
    free(self->scales);
    free(self->batch);
    free(self->power);
    free(self->sums);
    free(self);
}

static void make_batch(Synchrony *self) {
    size_t sample_bytes = self->vectors * self->tracks * self->summed_looks * sizeof(Complexes);
    /* Twice an odd number: the tracks start cache lines, but do not compete for the same sets. */
    size_t samples = size_min(BATCH_BYTES / sample_bytes, MOST_BATCH);
    self->slots = (samples < 4 ? 1 : samples / 4 * 4 + 2) * self->summed_looks;
    self->batch = NEW_ALIGNED(Floats, self->vectors * self->tracks * 2 * self->slots);
    for (size_t i = 0; self->is_itc && i < self->vectors * self->slots; i++) {
        slots_of(self, self->tracks - 1, i / self->slots)[i % self->slots] += 1;
    }
}

CouplingStatistic *synchrony_new(const CouplingSettings *settings, const Pairs *pairs,
                                 const SpectraShape *shape, Error *err) {
    bool is_itc = settings->measures[MEASURE_ITC];
    size_t kept_looks = is_itc ? shape->looks : 1;
    size_t vectors = divide_up(shape->lags * kept_looks * shape->components, FLOAT_LANES);
    bool needs_unit = is_itc || settings->measures[MEASURE_PLV];
    size_t sum_count = needs_unit ? LAG_SIZE : UNIT_REAL;
    sum_count = settings->measures[MEASURE_WPLI] ? SUM_KINDS : sum_count;
    if (vectors * pairs->link_count * sum_count * FLOAT_LANES > MAX_SUMS) {
        error_set(err, ERROR_DATA,
                  "%zu pairs of channels at %zu lags and frequencies would take over 1 GB; name "
                  "some with --pairs, or raise --every or --resolution",
                  pairs->link_count, shape->lags * kept_looks * shape->components);
        return NULL;
    }
    Synchrony *self = NEW(Synchrony, 1);
    size_t tracks = shape->tracks + is_itc;
    *self = (Synchrony){
        .statistic = {begin, add, end, release},
        .settings = settings,
        .pairs = pairs,
        .shape = shape,
        .is_itc = is_itc,
        .needs_unit = needs_unit,
        .kept_looks = kept_looks,
        .summed_looks = settings->scope == OVER_TRIALS && !is_itc ? shape->looks : 1,
        .vectors = vectors,
        .tracks = tracks,
        .scales = NEW(float, tracks),
        .power = NEW_ALIGNED(Floats, vectors * tracks),
        .sum_count = sum_count,
        .sums = NEW_ALIGNED(Floats, vectors * pairs->link_count * sum_count),
    };
    make_batch(self);
    return &self->statistic;
}
