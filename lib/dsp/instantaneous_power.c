#include "dsp/instantaneous_power.h"

#include "base/memory.h"
#include "base/simd_math.h"

#include <string.h>

/* The filters' products H[j] H[j + d] are summed once, after which a channel costs no more than it
 * would for one filter. */
struct InstantaneousPower {
    Span bins;
    size_t lag_count;
    size_t width;     /* of a row of `products` */
    double *products; /* a row for each d */
    size_t *starts;   /* the vector in which each row's leading zeros end */
    double *real;     /* of a channel's bins, followed by zeros */
    double *imaginary;
    double complex *coefficients;
};

static void add_products(InstantaneousPower *self, Passband passband, size_t size) {
    Span bins = passband_bins(passband, size);
    OWNED double *gains = passband_gains(passband, size);
    size_t count = (size_t)span_length(bins);
    size_t offset = (size_t)(bins.first - self->bins.first);
    for (size_t d = 0; d < count; d++) {
        double *row = self->products + d * self->width + offset;
        self->starts[d] = size_min(self->starts[d], offset - offset % DOUBLE_LANES);
        for (size_t j = 0; j + d < count; j++) {
            row[j] += gains[j] * gains[j + d];
        }
    }
}

InstantaneousPower *instantaneous_power_new(const Passband *passbands, size_t count, size_t size) {
    InstantaneousPower *self = NEW(InstantaneousPower, 1);
    self->bins = passband_bins(passbands[0], size);
    for (size_t i = 0; i < count; i++) {
        Span bins = passband_bins(passbands[i], size);
        self->bins = span_hull(self->bins, bins);
        self->lag_count = size_max(self->lag_count, (size_t)span_length(bins));
    }
    self->width = (vectors_for((size_t)span_length(self->bins)) + 1) * DOUBLE_LANES;
    self->products = NEW_ALIGNED(double, self->lag_count * self->width);
    self->starts = NEW(size_t, self->lag_count);
    self->real = NEW_ALIGNED(double, self->width);
    self->imaginary = NEW_ALIGNED(double, self->width);
    self->coefficients = NEW(double complex, self->lag_count);
    for (size_t d = 0; d < self->lag_count; d++) {
        self->starts[d] = (size_t)span_length(self->bins);
    }
    for (size_t i = 0; i < count; i++) {
        add_products(self, passbands[i], size);
    }
    return self;
}

void instantaneous_power_free(InstantaneousPower *instant) {
    free(instant->products);
    free(instant->starts);
    free(instant->real);
    free(instant->imaginary);
    free(instant->coefficients);
    free(instant);
}

VECTORISED static void add_channel(InstantaneousPower *self, const Fourier *fourier, double gain) {
    const InstantaneousPower pairs = *self;
    size_t count = (size_t)span_length(self->bins);
    for (size_t j = 0; j < count; j++) {
        double complex bin = fourier_bin(fourier, self->bins.first + (int64_t)j);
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

void instantaneous_power_add(InstantaneousPower *instant, const Fourier *fourier, double gain) {
    add_channel(instant, fourier, gain);
}

void instantaneous_power_take(InstantaneousPower *instant, InverseFourier *inverse) {
    size_t half = inverse->size / 2;
    size_t bin_count = size_min(instant->lag_count, half + 1);
    memset(inverse->spectrum, 0, bin_count * sizeof(double complex));
    for (size_t d = 0; d < instant->lag_count; d++) {
        if (d <= half) {
            inverse->spectrum[d] += instant->coefficients[d];
        }
        if (d >= half) {
            inverse->spectrum[inverse->size - d] += conj(instant->coefficients[d]);
        }
        instant->coefficients[d] = 0;
    }
    inverse_fourier_run(inverse, bin_count);
}
