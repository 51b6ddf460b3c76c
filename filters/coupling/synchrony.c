#include "coupling/synchrony.h"

#include "base/memory.h"
#include "coupling/synchrony_sums.h"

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

VECTORISED static void end(CouplingStatistic *statistic, float *results) {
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
    synchrony_add_batch(self);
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
        .statistic = {synchrony_begin, synchrony_add, end, release},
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
    synchrony_make_batch(self);
    return &self->statistic;
}
