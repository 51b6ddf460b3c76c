/* A surrogate turns each window's amplitude round by a random time, the same for all bands and
 * channels. That keeps each series as it is, and breaks only the link between them. */

#include "coupling/modulation.h"

#include "base/memory.h"
#include "base/simd_math.h"
#include "stats/random.h"

#include <float.h>

typedef struct {
    Floats bins[PHASE_BINS];
} Histogram;

typedef struct {
    CouplingStatistic statistic;
    const CouplingSettings *settings;
    const Pairs *pairs;
    const SpectraShape *shape;
    size_t phase_count;
    size_t amplitude_count;
    size_t vectors;    /* of amplitude bands */
    size_t row_count;  /* lags x links x phase bands */
    size_t copy_count; /* the data as they are, and then the surrogates */
    gsl_rng *rng;
    size_t *shifts;
    Floats *amplitudes; /* vectors x looks, twice over */
    uint8_t *bins;      /* of each look */
    uint32_t *order;    /* the looks, by bin */
    double *counts;     /* rows x bins */
    Histogram *sums;    /* rows x vectors x copies */
} Modulation;

static size_t surrogate_count(const CouplingSettings *settings) {
    return settings->scope == OVER_WINDOW ? 0 : (size_t)settings->surrogates;
}

enum { RESULT_INDEX, RESULT_PHASE, RESULT_Z, RESULT_P, RESULT_P_CORRECTED };

ResultNames modulation_names(const CouplingSettings *settings) {
    ResultNames names = {.biased = 1, .undefined = "too_few_cycles"};
    result_names_add(&names, "pac", "");
    result_names_add(&names, "preferred_phase", "rad");
    if (surrogate_count(settings) > 0) {
        result_names_add(&names, "z", "");
        result_names_add(&names, "p", "");
        result_names_add(&names, "p_corrected", "");
    }
    return names;
}

static void begin(CouplingStatistic *statistic, bool complete) {
    Modulation *self = (Modulation *)statistic;
    self->copy_count = 1 + (complete ? surrogate_count(self->settings) : 0);
    random_restart(self->rng, (uint64_t)self->settings->seed, 0);
    memset(self->counts, 0, self->row_count * PHASE_BINS * sizeof(double));
    memset(self->sums, 0, self->row_count * self->vectors * self->copy_count * sizeof(Histogram));
}

static void load_amplitudes(Modulation *self, const float complex *values, size_t stride) {
    size_t looks = self->shape->looks;
    for (size_t t = 0; t < looks; t++, values += stride) {
        for (size_t band = 0; band < self->amplitude_count; band++) {
            double real = crealf(values[band]);
            double imaginary = cimagf(values[band]);
            Floats *lanes = self->amplitudes + band / FLOAT_LANES * 2 * looks + t;
            lanes[0][band % FLOAT_LANES] = lanes[looks][band % FLOAT_LANES] =
                (float)sqrt(real * real + imaginary * imaginary);
        }
    }
}

/* Sorts the looks by their bin of phase. Those of bin b end at ends[b]. */
static void sort_by_phase(Modulation *self, const float complex *values, size_t stride,
                          double *counts, size_t ends[PHASE_BINS]) {
    size_t looks = self->shape->looks;
    size_t sizes[PHASE_BINS] = {0};
    for (size_t t = 0; t < looks; t++) {
        float place = (cargf(values[t * stride]) + (float)M_PI) * (float)(PHASE_BINS / (2 * M_PI));
        self->bins[t] = place > 0 && place < PHASE_BINS ? (uint8_t)place : 0;
        sizes[self->bins[t]]++;
    }
    for (size_t bin = 0, start = 0; bin < PHASE_BINS; start += sizes[bin++]) {
        counts[bin] += (double)sizes[bin];
        ends[bin] = start;
    }
    for (size_t t = 0; t < looks; t++) {
        self->order[ends[self->bins[t]]++] = (uint32_t)t;
    }
}

/* Four copies at a time, so that the additions do not wait for each other. */
VECTORISED static void add_copies(const Modulation *self, const Floats *amplitudes,
                                  const size_t ends[PHASE_BINS], Histogram *sums) {
    enum { TOGETHER = 4 };
    const uint32_t *order = self->order;
    for (size_t first = 0; first < self->copy_count; first += TOGETHER) {
        size_t count = size_min(self->copy_count - first, TOGETHER);
        const Floats *turned[TOGETHER];
        for (size_t k = 0; k < TOGETHER; k++) {
            turned[k] = amplitudes + self->shifts[first + size_min(k, count - 1)];
        }
        for (size_t bin = 0, i = 0; bin < PHASE_BINS; bin++) {
            Floats a = {0};
            Floats b = {0};
            Floats c = {0};
            Floats d = {0};
            for (size_t end = ends[bin]; i < end; i++) {
                a += turned[0][order[i]];
                b += turned[1][order[i]];
                c += turned[2][order[i]];
                d += turned[3][order[i]];
            }
            const Floats totals[TOGETHER] = {a, b, c, d};
            for (size_t k = 0; k < count; k++) {
                sums[first + k].bins[bin] += totals[k];
            }
        }
    }
}

static void add(CouplingStatistic *statistic, const float complex *coefficients) {
    Modulation *self = (Modulation *)statistic;
    const SpectraShape *shape = self->shape;
    size_t stride = shape->tracks * shape->components;
    for (size_t copy = 1; copy < self->copy_count; copy++) {
        self->shifts[copy] = gsl_rng_uniform_int(self->rng, shape->looks);
    }
    for (size_t i = 0, row = 0; i < shape->lags * self->pairs->link_count; i++) {
        const float complex *window =
            coefficients + i / self->pairs->link_count * shape->looks * stride;
        Link link = self->pairs->links[i % self->pairs->link_count];
        load_amplitudes(self, window + link.b * shape->components + self->phase_count, stride);
        for (size_t band = 0; band < self->phase_count; band++, row++) {
            size_t ends[PHASE_BINS];
            sort_by_phase(self, window + link.a * shape->components + band, stride,
                          self->counts + row * PHASE_BINS, ends);
            for (size_t v = 0; v < self->vectors; v++) {
                add_copies(self, self->amplitudes + v * 2 * shape->looks, ends,
                           self->sums + (row * self->vectors + v) * self->copy_count);
            }
        }
    }
}

/* The divergence of the mean amplitudes from an even spread, over its greatest, log(bins). */
static double tort_index(const Histogram *sums, size_t lane, const double *counts) {
    double means[PHASE_BINS];
    double total = 0;
    for (size_t bin = 0; bin < PHASE_BINS; bin++) {
        total += means[bin] = sums->bins[bin][lane] / counts[bin];
    }
    double divergence = 0;
    for (size_t bin = 0; bin < PHASE_BINS; bin++) {
        double share = means[bin] / total;
        divergence += share * log(share * PHASE_BINS + DBL_MIN);
    }
    return divergence / log(PHASE_BINS);
}

static double complex phasor(const Histogram *sums, size_t lane, const double *counts) {
    double complex sum = 0;
    double total = 0;
    for (size_t bin = 0; bin < PHASE_BINS; bin++) {
        double mean = sums->bins[bin][lane] / counts[bin];
        sum += mean * cexp(I * M_PI * ((2 * (double)bin + 1) / PHASE_BINS - 1));
        total += mean;
    }
    return sum / total;
}

/* The index of each copy in one cell, averaged over a pair's links. Returns its preferred phase. */
static double cell_indices(const Modulation *self, size_t first_row, size_t links, size_t amplitude,
                           double *indices) {
    double complex direction = 0;
    memset(indices, 0, self->copy_count * sizeof(double));
    for (size_t i = 0, row = first_row; i < links; i++, row += self->phase_count) {
        const Histogram *sums =
            self->sums + (row * self->vectors + amplitude / FLOAT_LANES) * self->copy_count;
        const double *counts = self->counts + row * PHASE_BINS;
        for (size_t copy = 0; copy < self->copy_count; copy++) {
            indices[copy] +=
                tort_index(sums + copy, amplitude % FLOAT_LANES, counts) / (double)links;
        }
        direction += phasor(sums, amplitude % FLOAT_LANES, counts);
    }
    return carg(direction);
}

typedef struct {
    double mean;
    double deviation;
} Spread;

static Spread spread_of(const double *values, size_t count) {
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        squares += values[i] * values[i];
    }
    double mean = sum / (double)count;
    return (Spread){mean, sqrt(squares / (double)count - mean * mean)};
}

/* The share of the copies that reach a value, or NAN with it. */
static float share_reaching(const double *values, size_t count, double value) {
    size_t reaching = 0;
    for (size_t i = 0; i < count; i++) {
        reaching += values[i] >= value;
    }
    return isnan(value) ? NAN : (float)reaching / (float)count;
}

/* Cells differ in their scale, so each is standardised before the largest is found. The data count
 * among the copies for that, which keeps them exchangeable. Returns the data's own score. */
static double update_maxima(const double *indices, size_t count, double *maxima) {
    Spread spread = spread_of(indices, count);
    for (size_t copy = 0; copy < count; copy++) {
        maxima[copy] = fmax(maxima[copy], (indices[copy] - spread.mean) / spread.deviation);
    }
    return (indices[0] - spread.mean) / spread.deviation;
}

static void end(CouplingStatistic *statistic, float *results) {
    const Modulation *self = (Modulation *)statistic;
    const Pairs *pairs = self->pairs;
    size_t copies = self->copy_count;
    size_t cells = self->phase_count * self->amplitude_count;
    size_t block = self->shape->lags * pairs->count * cells;
    OWNED double *indices = NEW(double, copies);
    OWNED double *maxima = NEW(double, copies);
    OWNED double *scores = NEW(double, block);
    for (size_t at = 0, first_link = 0; at < block; at++) {
        size_t links = pairs->sizes[at / cells % pairs->count];
        size_t row = first_link * self->phase_count + at % cells / self->amplitude_count;
        results[RESULT_PHASE * block + at] =
            (float)cell_indices(self, row, links, at % self->amplitude_count, indices);
        results[RESULT_INDEX * block + at] = (float)indices[0];
        if (copies > 1) {
            Spread null = spread_of(indices + 1, copies - 1);
            results[RESULT_Z * block + at] = (float)((indices[0] - null.mean) / null.deviation);
            results[RESULT_P * block + at] = share_reaching(indices, copies, indices[0]);
            scores[at] = update_maxima(indices, copies, maxima);
        }
        first_link += (at + 1) % cells == 0 ? links : 0;
    }
    for (size_t at = 0; copies > 1 && at < block; at++) {
        results[RESULT_P_CORRECTED * block + at] = share_reaching(maxima, copies, scores[at]);
    }
}

static void release(CouplingStatistic *statistic) {
    Modulation *self = (Modulation *)statistic;
    gsl_rng_free(self->rng);
    free(self->shifts);
    free(self->amplitudes);
    free(self->bins);
    free(self->order);
    free(self->counts);
    free(self->sums);
    free(self);
}

CouplingStatistic *modulation_new(const CouplingSettings *settings, const Pairs *pairs,
                                  const SpectraShape *shape, Error *err) {
    size_t amplitude_count = settings->bands.count - settings->phase_count;
    size_t vectors = divide_up(amplitude_count, FLOAT_LANES);
    size_t rows = shape->lags * pairs->link_count * settings->phase_count;
    size_t copies = 1 + surrogate_count(settings);
    if ((double)(rows * vectors) * (double)copies * sizeof(Histogram) / sizeof(float) > MAX_SUMS) {
        error_set(err, ERROR_DATA,
                  "pac would take over 1 GB; name some --pairs, or ask for fewer bands or "
                  "--surrogates");
        return NULL;
    }
    Modulation *self = NEW(Modulation, 1);
    *self = (Modulation){
        .statistic = {begin, add, end, release},
        .settings = settings,
        .pairs = pairs,
        .shape = shape,
        .phase_count = settings->phase_count,
        .amplitude_count = amplitude_count,
        .vectors = vectors,
        .row_count = rows,
        .rng = random_new(0, 0),
        .shifts = NEW(size_t, copies),
        .amplitudes = NEW_ALIGNED(Floats, vectors * 2 * shape->looks),
        .bins = NEW(uint8_t, shape->looks),
        .order = NEW(uint32_t, shape->looks),
        .counts = NEW(double, rows *PHASE_BINS),
        .sums = NEW_ALIGNED(Histogram, rows * vectors * copies),
    };
    return &self->statistic;
}
