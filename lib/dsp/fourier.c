#include "dsp/fourier.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

size_t fourier_size(size_t least) {
    for (size_t power = 2;; power *= 2) {
        for (size_t odd = 4; odd <= 6; odd++) {
            if (odd * power >= least) {
                return odd * power;
            }
        }
    }
}

Fourier fourier_new(size_t size) {
    size_t half = size / 2;
    Fourier fourier = {
        .size = size,
        .signal = NEW_ALIGNED(double, size),
        .spectrum = NEW_ALIGNED(double complex, half + 1),
        .tangled = NEW_ALIGNED(double complex, half),
        .twiddles = NEW(double complex, half + 1),
    };
    for (size_t k = 0; k <= half; k++) {
        fourier.twiddles[k] = -I * cexp(-I * M_PI * (double)k / (double)half);
    }
    double complex *pairs = (double complex *)fourier.signal;
    fourier.forward =
        fftw_plan_dft_1d((int)half, pairs, fourier.tangled, FFTW_FORWARD, FFTW_ESTIMATE);
    fourier.backward =
        fftw_plan_dft_1d((int)half, fourier.tangled, pairs, FFTW_BACKWARD, FFTW_ESTIMATE);
    return fourier;
}

void fourier_free(Fourier *fourier) {
    fftw_destroy_plan(fourier->forward);
    fftw_destroy_plan(fourier->backward);
    free(fourier->signal);
    free(fourier->spectrum);
    free(fourier->tangled);
    free(fourier->twiddles);
    *fourier = (Fourier){0};
}

/* The operator also tests each product for NaN, in order to rescue infinities. */
static double complex times(double complex a, double complex b) {
    return __builtin_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                             creal(a) * cimag(b) + cimag(a) * creal(b));
}

/* With Z the transform of the pairs, and M its length,
 * 2 X[k] = (Z[k] + conj Z[M - k]) - i e^(-i pi k / M) (Z[k] - conj Z[M - k]). */
void fourier_forward(Fourier *fourier, size_t bin_count) {
    size_t half = fourier->size / 2;
    fftw_execute(fourier->forward);
    for (size_t k = 0; k < bin_count; k++) {
        double complex own = fourier->tangled[k < half ? k : 0];
        double complex mirror = conj(fourier->tangled[k > 0 ? half - k : 0]);
        fourier->spectrum[k] = (own + mirror + times(fourier->twiddles[k], own - mirror)) / 2;
    }
}

void fourier_backward(Fourier *fourier, size_t bin_count) {
    size_t half = fourier->size / 2;
    memset(fourier->tangled, 0, half * sizeof(double complex));
    for (size_t k = 0; k < bin_count; k++) {
        double complex bin = fourier->spectrum[k];
        double complex turned = times(bin, conj(fourier->twiddles[k]));
        if (k < half) {
            fourier->tangled[k] += bin + turned;
        }
        if (k > 0) {
            fourier->tangled[half - k] += conj(bin - turned);
        }
    }
    fftw_execute(fourier->backward);
}
