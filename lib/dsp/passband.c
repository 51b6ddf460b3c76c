#include "dsp/passband.h"

#include "base/memory.h"

#include <math.h>

static const double SIGMAS = 5;

double passband_sigma(Passband passband) {
    return 1 / (2 * M_PI * passband.spread);
}

double passband_reach(Passband passband) {
    return floor(SIGMAS * passband_sigma(passband));
}

double passband_time_scale(Passband passband) {
    return 1 / (2 * M_PI * (passband.spread + (passband.to - passband.from) / 3));
}

/* A wavelet of few cycles would pass a constant, so a Gaussian at zero is taken from it. That one
 * starts exp(-cycles^2 / 2) down, and may have the lower skirt. */
static double lowest(Passband passband) {
    double cycles = passband.from / passband.spread;
    return passband.spread *
           (cycles < SIGMAS ? -sqrt(SIGMAS * SIGMAS - cycles * cycles) : cycles - SIGMAS);
}

double passband_width(Passband passband) {
    return passband.to + SIGMAS * passband.spread - lowest(passband);
}

static Span unfolded_bins(Passband passband, size_t size) {
    double from = lowest(passband);
    return (Span){(int64_t)ceil(from * (double)size),
                  (int64_t)((from + passband_width(passband)) * (double)size) + 1};
}

/* A filter wider than the rate overlaps itself, as its samples would. */
Span passband_bins(Passband passband, size_t size) {
    Span bins = unfolded_bins(passband, size);
    int64_t excess = span_length(bins) - (int64_t)size;
    return excess > 0 ? (Span){bins.first + excess / 2, bins.first + excess / 2 + (int64_t)size}
                      : bins;
}

static double shape(Passband passband, double frequency) {
    double unit = M_SQRT2 * passband.spread;
    double above = (frequency - passband.from) / unit;
    return passband.from == passband.to ? exp(-above * above)
                                        : erf(above) - erf((frequency - passband.to) / unit);
}

double *passband_gains(Passband passband, size_t size) {
    Span all = unfolded_bins(passband, size);
    Span bins = passband_bins(passband, size);
    size_t count = (size_t)span_length(bins);
    double *gains = NEW(double, count);
    double at_zero = shape(passband, 0) + shape(passband, 1); /* the rate is an alias of zero */
    for (int64_t bin = all.first; bin < all.end; bin++) {
        double frequency = (double)bin / (double)size;
        gains[(size_t)(bin - bins.first + 4 * (int64_t)size) % size] +=
            shape(passband, frequency) -
            at_zero * shape((Passband){0, 0, passband.spread}, frequency);
    }
    double energy = 0;
    for (size_t j = 0; j < count; j++) {
        energy += gains[j] * gains[j];
    }
    double scale = sqrt(2 / (energy * (double)size));
    for (size_t j = 0; j < count; j++) {
        gains[j] *= scale;
    }
    return gains;
}
