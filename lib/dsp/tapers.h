/* Tapers for segments of a signal. */
#pragma once

#include <stddef.h>

/* Their squares add up to 1 over all the tapers, or very nearly. */
typedef struct {
    size_t count;
    double *values; /* count x size; the caller frees them */
} Tapers;

/* One periodic Hann window. */
Tapers tapers_hann(size_t size);
/* Slepian's sequences for a time-half-bandwidth product from 0.5 to under size / 2: those with over
 * 90% of their energy in the band, or else the first, each weighted by that share. */
Tapers tapers_slepian(size_t size, double product);
