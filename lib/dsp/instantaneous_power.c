#include "dsp/instantaneous_power.h"

#include "base/memory.h"
#include "dsp/grid.h"

#include <string.h>

static const double CYCLES = 7;
static const double SIGMAS = 5;

typedef struct {
    size_t first;
    size_t count;
} Bins;

/* Many filters: their products H[j] H[j + d] are summed once, after which a channel costs no more
 * than it would for one. */
typedef struct {
    size_t width;     /* of a row of `products` */
    double *products; /* a row for each d */
    size_t *starts;   /* the vector in which each row's leading zeros end */
    double *real;     /* of a channel's bins, followed by zeros */
    double *imaginary;
} Pairs;

/* One filter: z(t) itself is cheaper, at just enough points to resolve |z|^2. */
typedef struct {
    double *gains;
    double complex *passed;
    double complex *analytic;
    fftw_plan plan;
    Fourier power;
} Coarse;

struct InstantaneousPower {
    size_t size;
    Bins bins;
    size_t lag_count;
    double complex *coefficients;
    Pairs pairs; /* one of these two is in use */
    Coarse coarse;
};

double passband_reach(Interval passband) {
    return floor(SIGMAS * CYCLES / (2 * M_PI * passband.from));
}

static Bins passband_bins(Interval passband, size_t size) {
    double skirt = SIGMAS * passband.from / CYCLES;
    size_t first = (size_t)ceil((passband.from - skirt) * (double)size);
    return (Bins){first, (size_t)((passband.to + skirt) * (double)size) + 1 - first};
}

static double passband_gain(Interval passband, double frequency) {
    double spread = M_SQRT2 * passband.from / CYCLES;
    double above = (frequency - passband.from) / spread;
    return passband.from == passband.to ? exp(-above * above)
                                        : erf(above) - erf((frequency - passband.to) / spread);
}

/* Scaled so that white noise of unit variance has its one-sided density, 2. */
static double *passband_gains(Interval passband, size_t size) {
    Bins bins = passband_bins(passband, size);
    double *gains = NEW(double, bins.count);
    double energy = 0;
    for (size_t j = 0; j < bins.count; j++) {
        gains[j] = passband_gain(passband, (double)(bins.first + j) / (double)size);
        energy += gains[j] * gains[j];
    }
    double scale = sqrt(2 / (energy * (double)size));
    for (size_t j = 0; j < bins.count; j++) {
        gains[j] *= scale;
    }
    return gains;
}

static void start_pairs(InstantaneousPower *self, const Interval *passbands, size_t count) {
    Pairs *pairs = &self->pairs;
    pairs->width = grid_width(self->bins.count) + DOUBLE_LANES;
    pairs->products = NEW_ALIGNED(double, self->lag_count * pairs->width);
    pairs->starts = NEW(size_t, self->lag_count);
    pairs->real = NEW_ALIGNED(double, pairs->width);
    pairs->imaginary = NEW_ALIGNED(double, pairs->width);
    for (size_t d = 0; d < self->lag_count; d++) {
        pairs->starts[d] = self->bins.count;
    }
    for (size_t i = 0; i < count; i++) {
        Bins bins = passband_bins(passbands[i], self->size);
        OWNED double *gains = passband_gains(passbands[i], self->size);
        size_t offset = bins.first - self->bins.first;
        for (size_t d = 0; d < bins.count; d++) {
            double *row = pairs->products + d * pairs->width + offset;
            pairs->starts[d] = size_min(pairs->starts[d], offset - offset % DOUBLE_LANES);
            for (size_t j = 0; j + d < bins.count; j++) {
                row[j] += gains[j] * gains[j + d];
            }
        }
    }
}

static void start_coarse(InstantaneousPower *self, Interval passband) {
    Coarse *coarse = &self->coarse;
    size_t points = fourier_size(2 * self->lag_count);
    coarse->gains = passband_gains(passband, self->size);
    coarse->passed = NEW_ALIGNED(double complex, points);
    coarse->analytic = NEW_ALIGNED(double complex, points);
    coarse->plan = fftw_plan_dft_1d((int)points, coarse->passed, coarse->analytic, FFTW_BACKWARD,
                                    FFTW_ESTIMATE);
    coarse->power = fourier_new(points);
}

InstantaneousPower *instantaneous_power_new(const Interval *passbands, size_t count, size_t size) {
    InstantaneousPower *self = NEW(InstantaneousPower, 1);
    size_t first = SIZE_MAX;
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        Bins bins = passband_bins(passbands[i], size);
        first = size_min(first, bins.first);
        end = size_max(end, bins.first + bins.count);
        self->lag_count = size_max(self->lag_count, bins.count);
    }
    self->size = size;
    self->bins = (Bins){first, end - first};
    self->coefficients = NEW(double complex, self->lag_count);
    if (count > 1) {
        start_pairs(self, passbands, count);
    } else {
        start_coarse(self, passbands[0]);
    }
    return self;
}

void instantaneous_power_free(InstantaneousPower *instant) {
    free(instant->pairs.products);
    free(instant->pairs.starts);
    free(instant->pairs.real);
    free(instant->pairs.imaginary);
    free(instant->coarse.gains);
    fftw_destroy_plan(instant->coarse.plan);
    free(instant->coarse.passed);
    free(instant->coarse.analytic);
    fourier_free(&instant->coarse.power);
    free(instant->coefficients);
    free(instant);
}

size_t instantaneous_power_bin_count(const InstantaneousPower *instant) {
    return size_min(instant->bins.first + instant->bins.count, instant->size / 2 + 1);
}

/* A filter near the Nyquist frequency spills over it, into the mirror image of the spectrum. */
VECTOR_INLINE double complex bin_of(const InstantaneousPower *self, const double complex *spectrum,
                                    size_t j) {
    size_t bin = self->bins.first + j;
    return bin <= self->size / 2 ? spectrum[bin] : conj(spectrum[self->size - bin]);
}

VECTORISED static void add_pairs(InstantaneousPower *self, const double complex *spectrum,
                                 double gain) {
    const Pairs pairs = self->pairs;
    size_t count = self->bins.count;
    for (size_t j = 0; j < count; j++) {
        double complex bin = bin_of(self, spectrum, j);
        pairs.real[j] = gain * creal(bin);
        pairs.imaginary[j] = gain * cimag(bin);
    }
    for (size_t d = 0; d < self->lag_count; d++) {
        const double *products = pairs.products + d * pairs.width;
        Doubles real = {0};
        Doubles imaginary = {0};
        for (size_t j = pairs.starts[d]; j + d < count; j += DOUBLE_LANES) {
            Doubles product = *(const Doubles *)(products + j);
            Doubles a = *(const Doubles *)(pairs.real + j);
            Doubles b = *(const Doubles *)(pairs.imaginary + j);
            Doubles later_a = *(const Doubles *)(pairs.real + j + d);
            Doubles later_b = *(const Doubles *)(pairs.imaginary + j + d);
            real += product * (later_a * a + later_b * b);
            imaginary += product * (later_b * a - later_a * b);
        }
        self->coefficients[d] += doubles_sum(real) + I * doubles_sum(imaginary);
    }
}

VECTORISED static void add_coarse(InstantaneousPower *self, const double complex *spectrum,
                                  double gain) {
    const Coarse coarse = self->coarse;
    for (size_t j = 0; j < self->bins.count; j++) {
        coarse.passed[j] = gain * coarse.gains[j] * bin_of(self, spectrum, j);
    }
    fftw_execute(coarse.plan);
    for (size_t t = 0; t < coarse.power.size; t++) {
        double complex z = coarse.analytic[t];
        coarse.power.signal[t] += creal(z) * creal(z) + cimag(z) * cimag(z);
    }
}

void instantaneous_power_add(InstantaneousPower *instant, const double complex *spectrum,
                             double gain) {
    if (instant->pairs.products) {
        add_pairs(instant, spectrum, gain);
    } else {
        add_coarse(instant, spectrum, gain);
    }
}

static void take_coarse(InstantaneousPower *self) {
    Fourier *power = &self->coarse.power;
    fourier_forward(power, self->lag_count);
    for (size_t d = 0; d < self->lag_count; d++) {
        self->coefficients[d] = power->spectrum[d] / (double)power->size;
    }
    memset(power->signal, 0, power->size * sizeof(double));
}

void instantaneous_power_take(InstantaneousPower *instant, Fourier *fourier) {
    if (!instant->pairs.products) {
        take_coarse(instant);
    }
    size_t half = fourier->size / 2;
    size_t bin_count = size_min(instant->lag_count, half + 1);
    memset(fourier->spectrum, 0, bin_count * sizeof(double complex));
    for (size_t d = 0; d < instant->lag_count; d++) {
        if (d <= half) {
            fourier->spectrum[d] += instant->coefficients[d];
        }
        if (d >= half) {
            fourier->spectrum[fourier->size - d] += conj(instant->coefficients[d]);
        }
        instant->coefficients[d] = 0;
    }
    fourier_backward(fourier, bin_count);
}
