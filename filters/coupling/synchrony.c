/* The sums run over samples, each of which is a cross-spectrum S of two tracks. Across trials, a
 * sample is a trial, whose looks are added up first. Otherwise each look is a sample.
 *
 * Inter-trial coherence is the phase locking of a track to a constant, at each look on its own. */

#include "coupling/synchrony.h"

#include "base/memory.h"
#include "base/simd.h"

#include <float.h>

enum { BATCH_BYTES = 8 << 20, MOST_BATCH = 128 };

typedef struct {
    Floats real;
    Floats imaginary;
} Complexes;

/* Of one link, in eight cells. */
typedef struct {
    Complexes cross;   /* of S */
    Complexes unit;    /* of S / |S| */
    Floats lag_size;   /* of |Im S| */
    Floats lag_square; /* of (Im S)^2 */
} Sums;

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
    Complexes *batch; /* vectors x tracks x slots */
    Floats *power;    /* vectors x tracks */
    Sums *sums;       /* vectors x links */
    double sample_count;
    float complex *phasors; /* of each result's cell */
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

VECTOR_INLINE Floats floats_sqrt(Floats x) {
    return (Floats){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3]),
                    sqrtf(x[4]), sqrtf(x[5]), sqrtf(x[6]), sqrtf(x[7])};
}

VECTOR_INLINE Complexes cross_spectrum(const Complexes *a, const Complexes *b, size_t looks) {
    Complexes s = {0};
    for (size_t k = 0; k < looks; k++) {
        s.real += a[k].real * b[k].real;
        s.real += a[k].imaginary * b[k].imaginary;
        s.imaginary += a[k].imaginary * b[k].real;
        s.imaginary -= a[k].real * b[k].imaginary;
    }
    return s;
}

VECTOR_INLINE void add_link(const Synchrony *self, const Complexes *a, const Complexes *b,
                            size_t looks, Sums *total) {
    Sums sums = {0};
    for (size_t slot = 0; slot < self->filled; slot += looks) {
        Complexes s = cross_spectrum(a + slot, b + slot, looks);
        sums.cross.real += s.real;
        sums.cross.imaginary += s.imaginary;
        sums.lag_size += (Floats)((Ints)s.imaginary & INT32_MAX);
        sums.lag_square += s.imaginary * s.imaginary;
        if (self->needs_unit) {
            Floats scale = 1 / floats_sqrt(s.real * s.real + s.imaginary * s.imaginary + FLT_MIN);
            sums.unit.real += s.real * scale;
            sums.unit.imaginary += s.imaginary * scale;
        }
    }
    total->cross.real += sums.cross.real;
    total->cross.imaginary += sums.cross.imaginary;
    total->unit.real += sums.unit.real;
    total->unit.imaginary += sums.unit.imaginary;
    total->lag_size += sums.lag_size;
    total->lag_square += sums.lag_square;
}

VECTORISED static void add_batch(Synchrony *synchrony) {
    const Synchrony self = *synchrony;
    const Pairs pairs = *self.pairs;
    for (size_t v = 0; v < self.vectors; v++) {
        const Complexes *batch = self.batch + v * self.tracks * self.slots;
        for (size_t track = 0; track < self.tracks; track++) {
            const Complexes *own = batch + track * self.slots;
            self.power[v * self.tracks + track] += cross_spectrum(own, own, self.filled).real;
        }
        for (size_t i = 0; i < pairs.link_count; i++) {
            const Complexes *a = batch + pairs.links[i].a * self.slots;
            const Complexes *b =
                batch + (self.is_itc ? self.tracks - 1 : pairs.links[i].b) * self.slots;
            Sums *total = &self.sums[v * pairs.link_count + i];
            if (self.summed_looks == 1) {
                add_link(&self, a, b, 1, total);
            } else {
                add_link(&self, a, b, self.summed_looks, total);
            }
        }
    }
    synchrony->filled = 0;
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
static void stage_look(Synchrony *self, const float complex *values, size_t first) {
    size_t components = self->shape->components;
    size_t stride = self->tracks * self->slots;
    for (size_t track = 0; track < self->shape->tracks; track++, values += components) {
        Complexes *slot = self->batch + track * self->slots + self->filled;
        float scale = track_scale(self, track, values);
        for (size_t cell = first; cell < first + components; cell++) {
            Complexes *lanes = slot + cell / FLOAT_LANES * stride;
            lanes->real[cell % FLOAT_LANES] = scale * crealf(values[cell - first]);
            lanes->imaginary[cell % FLOAT_LANES] = scale * cimagf(values[cell - first]);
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
    memset(self->sums, 0, self->vectors * self->pairs->link_count * sizeof(Sums));
}

/* Writes a link's results in one cell, in the order of their names, and returns its phasor. */
static float complex link_results(const Synchrony *self, size_t index, size_t cell,
                                  double *results) {
    const bool *wanted = self->settings->measures;
    Link link = self->pairs->links[index];
    size_t lane = cell % FLOAT_LANES;
    const Sums *sums = &self->sums[cell / FLOAT_LANES * self->pairs->link_count + index];
    const Floats *power = self->power + cell / FLOAT_LANES * self->tracks;
    double both = (double)power[link.a][lane] * power[link.b][lane];
    double n = both > 0 ? self->sample_count : NAN;
    double real = sums->cross.real[lane];
    double lag = sums->cross.imaginary[lane];
    double unit_real = sums->unit.real[lane];
    double unit_imaginary = sums->unit.imaginary[lane];
    double resultant = unit_real * unit_real + unit_imaginary * unit_imaginary;
    if (wanted[MEASURE_COHERENCE]) {
        *results++ = fmin(real * real + lag * lag, both) / both;
    }
    if (self->needs_unit) {
        *results++ = fmin(sqrt(resultant), n) / n;
    }
    if (wanted[MEASURE_WPLI]) {
        /* Identical tracks have no lag but for rounding, which must not be scaled up. */
        double size = sums->lag_size[lane];
        double products = size * size - sums->lag_square[lane];
        *results++ =
            products > 1e-12 * both ? (lag * lag - sums->lag_square[lane]) / products : 0 * n;
    }
    if (self->needs_unit) {
        *results = (resultant - n) / (n * (n - 1));
    }
    bool by_unit = self->needs_unit && !wanted[MEASURE_COHERENCE];
    return (float complex)(by_unit ? (unit_real + I * unit_imaginary) / n
                                   : (real + I * lag) / sqrt(both));
}

static void end(CouplingStatistic *statistic, float *results) {
    Synchrony *self = (Synchrony *)statistic;
    const SpectraShape *shape = self->shape;
    const Pairs *pairs = self->pairs;
    size_t band_count = self->settings->bands.count;
    size_t block = shape->lags * pairs->count * band_count;
    size_t mean_count = synchrony_names(self->settings).count - 1;
    /* Phase turns with time, so it is read at the middle of a step, or the start of a segment. */
    size_t phase_look =
        estimator_uses_filters(self->settings->bands.method) ? self->kept_looks / 2 : 0;
    add_batch(self);
    memset(self->phasors, 0, block * sizeof(float complex));
    for (size_t row = 0; row < shape->lags * self->kept_looks; row++) {
        for (size_t i = 0; i < pairs->link_count; i++) {
            size_t pair = pairs->links[i].pair;
            size_t at = (row / self->kept_looks * pairs->count + pair) * band_count;
            for (size_t band = 0, c = 0; band < band_count; band++, at++) {
                double share = 1 / (double)((shape->band_ends[band] - c) * self->kept_looks *
                                            pairs->sizes[pair]);
                for (; c < shape->band_ends[band]; c++) {
                    double values[MAX_RESULT_NAMES] = {0};
                    float complex phasor =
                        link_results(self, i, row * shape->components + c, values);
                    self->phasors[at] += row % self->kept_looks == phase_look ? phasor : 0;
                    for (size_t r = 0; r < mean_count; r++) {
                        results[r * block + at] += (float)(values[r] * share);
                    }
                }
            }
        }
    }
    for (size_t at = 0; at < block; at++) {
        results[mean_count * block + at] = cargf(self->phasors[at]);
    }
}

static void release(CouplingStatistic *statistic) {
    Synchrony *self = (Synchrony *)statistic;
    free(self->scales);
    free(self->batch);
    free(self->power);
    free(self->sums);
    free(self->phasors);
    free(self);
}

static void make_batch(Synchrony *self) {
    size_t sample_bytes = self->vectors * self->tracks * self->summed_looks * sizeof(Complexes);
    /* An odd number, so that the tracks do not compete for the same cache sets. */
    self->slots = (size_min(BATCH_BYTES / sample_bytes, MOST_BATCH) | 1) * self->summed_looks;
    self->batch = NEW_ALIGNED(Complexes, self->vectors * self->tracks * self->slots);
    for (size_t i = 0; self->is_itc && i < self->vectors * self->slots; i++) {
        size_t constant = (i / self->slots + 1) * self->tracks - 1;
        self->batch[constant * self->slots + i % self->slots].real += 1;
    }
}

CouplingStatistic *synchrony_new(const CouplingSettings *settings, const Pairs *pairs,
                                 const SpectraShape *shape, Error *err) {
    bool is_itc = settings->measures[MEASURE_ITC];
    size_t kept_looks = is_itc ? shape->looks : 1;
    size_t vectors = divide_up(shape->lags * kept_looks * shape->components, FLOAT_LANES);
    if (vectors * pairs->link_count * (sizeof(Sums) / sizeof(float)) > MAX_SUMS) {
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
        .needs_unit = is_itc || settings->measures[MEASURE_PLV],
        .kept_looks = kept_looks,
        .summed_looks = settings->scope == OVER_TRIALS && !is_itc ? shape->looks : 1,
        .vectors = vectors,
        .tracks = tracks,
        .scales = NEW(float, tracks),
        .power = NEW_ALIGNED(Floats, vectors * tracks),
        .sums = NEW_ALIGNED(Sums, vectors * pairs->link_count),
        .phasors = NEW(float complex, shape->lags * pairs->count * settings->bands.count),
    };
    make_batch(self);
    return &self->statistic;
}
