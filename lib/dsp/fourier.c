#include "dsp/fourier.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* FFTW's estimated plans take twice as long a point for most other factors. */
size_t fourier_size(size_t least) {
    static const size_t factors[] = {16, 20, 24, 25};
    for (size_t power = 2;; power *= 2) {
        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            if (factors[i] * power >= least) {
                return factors[i] * power;
            }
        }
    }
}

/* The complex values in a vector, and in a cache line, which pads each end of `tangled`. */
enum { BINS = FLOAT_LANES / 2, PADDING = CACHE_LINE / sizeof(float complex) };

static double complex twiddle(size_t k, size_t half) {
    return -I * cexp(-I * M_PI * (double)k / (double)half);
}

Fourier fourier_new(size_t size) {
    size_t half = size / 2;
    Fourier fourier = {
        .size = size,
        .signal = NEW_ALIGNED(float, size + FLOAT_LANES),
        .spectrum = NEW_ALIGNED(float complex, half + BINS),
        .tangled = NEW_ALIGNED(float complex, half + 2 * (size_t)PADDING) + PADDING,
        .twiddles = NEW_ALIGNED(float complex, half + BINS),
    };
    for (size_t k = 0; k <= half; k++) {
        fourier.twiddles[k] = (float complex)twiddle(k, half);
    }
    fourier.plan = fftwf_plan_dft_1d((int)half, (float complex *)fourier.signal, fourier.tangled,
                                     FFTW_FORWARD, FFTW_ESTIMATE);
    return fourier;
}

void fourier_free(Fourier *fourier) {
    fftwf_destroy_plan(fourier->plan);
    free(fourier->signal);
    free(fourier->spectrum);
    free(fourier->tangled - PADDING);
    free(fourier->twiddles);
}

/* Of four complex numbers in each vector. */
VECTOR_INLINE Floats complex_products(Floats a, Floats b) {
    const Floats signs = {-1, 1, -1, 1, -1, 1, -1, 1};
    return a * __builtin_shufflevector(b, b, 0, 0, 2, 2, 4, 4, 6, 6) +
           __builtin_shufflevector(a, a, 1, 0, 3, 2, 5, 4, 7, 6) * signs *
               __builtin_shufflevector(b, b, 1, 1, 3, 3, 5, 5, 7, 7);
}

/* With Z the transform of the pairs, and M its length,
 * 2 X[k] = (Z[k] + conj Z[M - k]) - i e^(-i pi k / M) (Z[k] - conj Z[M - k]). */
VECTORISED void fourier_run(Fourier *fourier, size_t bin_count) {
    const Floats conjugate = {1, -1, 1, -1, 1, -1, 1, -1};
    const Fourier self = *fourier;
    size_t half = self.size / 2;
    fftwf_execute(self.plan);
    self.tangled[half] = self.tangled[0];
    for (size_t k = 0; k < bin_count; k += BINS) {
        Floats own = *(const Floats *)(self.tangled + k);
        Floats mirror = *(const Floats *)(self.tangled + (half - k) - (BINS - 1));
        mirror = __builtin_shufflevector(mirror, mirror, 6, 7, 4, 5, 2, 3, 0, 1) * conjugate;
        Floats turned = complex_products(own - mirror, *(const Floats *)(self.twiddles + k));
        *(Floats *)(self.spectrum + k) = (own + mirror + turned) / 2;
    }
}

VECTORISED void fourier_copy(const Fourier *fourier, Span bins, float gain, float complex *out) {
    const Fourier self = *fourier;
    int64_t unfolded_end = span_overlap(bins, (Span){0, (int64_t)self.size / 2}).end;
    for (int64_t bin = bins.first; bin < bins.end;) {
        if (bin >= 0 && bin + BINS <= unfolded_end) {
            *(Floats *)(out + (bin - bins.first)) = gain * *(const Floats *)(self.spectrum + bin);
            bin += BINS;
        } else {
            out[bin - bins.first] = gain * fourier_bin(&self, bin);
            bin++;
        }
    }
}

InverseFourier inverse_fourier_new(size_t size) {
    size_t half = size / 2;
    InverseFourier inverse = {
        .size = size,
        .spectrum = NEW_ALIGNED(double complex, half + 1),
        .signal = NEW_ALIGNED(double, size),
        .tangled = NEW_ALIGNED(double complex, half),
        .twiddles = NEW(double complex, half + 1),
    };
    for (size_t k = 0; k <= half; k++) {
        inverse.twiddles[k] = conj(twiddle(k, half));
    }
    inverse.plan = fftw_plan_dft_1d((int)half, inverse.tangled, (double complex *)inverse.signal,
                                    FFTW_BACKWARD, FFTW_ESTIMATE);
    return inverse;
}

void inverse_fourier_free(InverseFourier *inverse) {
    fftw_destroy_plan(inverse->plan);
    free(inverse->spectrum);
    free(inverse->signal);
    free(inverse->tangled);
    free(inverse->twiddles);
}

/* The operator also tests each product for NaN, in order to rescue infinities. */
static double complex times(double complex a, double complex b) {
    return __builtin_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                             creal(a) * cimag(b) + cimag(a) * creal(b));
}

void inverse_fourier_run(InverseFourier *inverse, size_t bin_count) {
    size_t half = inverse->size / 2;
    memset(inverse->tangled, 0, half * sizeof(double complex));
    for (size_t k = 0; k < bin_count; k++) {
        double complex bin = inverse->spectrum[k];
        double complex turned = times(bin, inverse->twiddles[k]);
        if (k < half) {
            inverse->tangled[k] += bin + turned;
        }
        if (k > 0) {
            inverse->tangled[half - k] += conj(bin - turned);
        }
    }
    fftw_execute(inverse->plan);
}
