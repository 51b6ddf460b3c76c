/* Eight short inverse Fourier transforms at once, one in each lane of a vector. Nothing is
 * normalised.
 *
 * FFTW fills a vector from one transform, and has to shuffle it at every pass. Side by side no
 * shuffle is needed, which is half as fast again, and the outputs lie as they are to be read. */
#pragma once

#include "dsp/lanes.h"

#include <complex.h>
#include <stddef.h>

typedef struct {
    size_t size;
    uint32_t *places;        /* where each bin must be put, which is its digits reversed */
    float complex *twiddles; /* in the order of their use */
} LaneFourier;

/* The size is the first from `least` on that is 4, 5, 6 or 7 times a power of two from 8 up. */
LaneFourier lane_fourier_new(size_t least);
void lane_fourier_free(LaneFourier *fourier);
/* Turns bins, each at its place, into values in order of time. */
void lane_fourier_run(const LaneFourier *fourier, Complexes *values);
