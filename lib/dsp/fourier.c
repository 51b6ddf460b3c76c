#include "dsp/fourier.h"

#include "dsp/aligned.h"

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
    return (Fourier){.size = size,
                     .signal = NEW_ALIGNED(double, size),
                     .spectrum = NEW_ALIGNED(double complex, size / 2 + 1)};
}

void fourier_free(Fourier *fourier) {
    fftw_destroy_plan(fourier->forward);
    fftw_destroy_plan(fourier->backward);
    free(fourier->signal);
    free(fourier->spectrum);
    *fourier = (Fourier){0};
}

void fourier_forward(Fourier *fourier) {
    if (!fourier->forward) {
        fourier->forward = fftw_plan_dft_r2c_1d((int)fourier->size, fourier->signal,
                                                fourier->spectrum, FFTW_ESTIMATE);
    }
    fftw_execute(fourier->forward);
}

void fourier_backward(Fourier *fourier) {
    if (!fourier->backward) {
        fourier->backward = fftw_plan_dft_c2r_1d((int)fourier->size, fourier->spectrum,
                                                 fourier->signal, FFTW_ESTIMATE);
    }
    fftw_execute(fourier->backward);
}
