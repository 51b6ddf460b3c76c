#include "notch/mains.h"

#include "base/memory.h"
#include "dsp/grid.h"

#include <complex.h>

enum { CANDIDATES = 2, FLANKS = 4, SEGMENTS = 2 * MAINS_SECONDS - 1 };
static const double CANDIDATE_HZ[CANDIDATES] = {50, 60};
static const double FLANK_HZ[FLANKS] = {-5, -3, 3, 5};
/* A peak stands out when it has this many times the power of its flanks, which is 6 dB. */
static const double STANDS_OUT = 4;

/* Welch's method, over Hann segments of a second that overlap by half. */
typedef struct {
    double rate;
    size_t length; /* of a segment */
    size_t segment_count;
    double complex *kernel;
} Spectrum;

static void tune(Spectrum *spectrum, double frequency) {
    for (size_t i = 0; i < spectrum->length; i++) {
        double hann = pow(sin(M_PI * (double)i / (double)spectrum->length), 2);
        spectrum->kernel[i] = hann * cexp(-2 * M_PI * I * frequency * (double)i / spectrum->rate);
    }
}

/* Adds each channel's power at the tuned frequency, times `weight`. */
static void add_power(const Spectrum *spectrum, Layout layout, Rows rows, double weight,
                      double *power) {
    size_t width = grid_width(layout.channel_count);
    OWNED double *row = NEW(double, width);
    for (size_t s = 0; s < spectrum->segment_count; s++) {
        OWNED double *sums = NEW(double, 3 * width); /* real parts, imaginary parts, and levels */
        size_t first = s * (spectrum->length / 2);
        grid_load(sums + 2 * width, layout, rows_part(rows, layout, first, 1));
        for (size_t i = 0; i < spectrum->length; i++) {
            grid_load(row, layout, rows_part(rows, layout, first + i, 1));
            for (size_t c = 0; c < width; c += DOUBLE_LANES) {
                Doubles x = *(Doubles *)(row + c) - *(Doubles *)(sums + 2 * width + c);
                *(Doubles *)(sums + c) += creal(spectrum->kernel[i]) * x;
                *(Doubles *)(sums + width + c) += cimag(spectrum->kernel[i]) * x;
            }
        }
        for (size_t c = 0; c < layout.channel_count; c++) {
            power[c] += weight * (sums[c] * sums[c] + sums[width + c] * sums[width + c]);
        }
    }
}

/* The mean over the neural channels of the peak's power over that of its flanks. */
static double peak_height(Spectrum *spectrum, const Signal *signal, Rows rows, double frequency) {
    Layout layout = {signal->type, signal->channel_count};
    OWNED double *peak = NEW(double, layout.channel_count);
    OWNED double *flanks = NEW(double, layout.channel_count);
    tune(spectrum, frequency);
    add_power(spectrum, layout, rows, 1, peak);
    for (size_t i = 0; i < FLANKS; i++) {
        tune(spectrum, frequency + FLANK_HZ[i]);
        add_power(spectrum, layout, rows, 1.0 / FLANKS, flanks);
    }
    double sum = 0;
    double count = 0;
    for (size_t c = 0; c < layout.channel_count; c++) {
        if (!signal->channels[c].auxiliary && isfinite(peak[c] / flanks[c])) {
            sum += peak[c] / flanks[c];
            count++;
        }
    }
    return sum / count;
}

Mains mains_find(const Signal *signal, const Block *block) {
    Mains both = {CANDIDATES, {CANDIDATE_HZ[0], CANDIDATE_HZ[1]}};
    if ((double)block->count < signal->rate || signal->rate < 2 * CANDIDATE_HZ[1]) {
        return both;
    }
    size_t length = (size_t)signal->rate;
    OWNED double complex *kernel = NEW(double complex, length);
    Spectrum spectrum = {signal->rate, length,
                         size_min((block->count - length) / (length / 2) + 1, SEGMENTS), kernel};
    Mains found = {0};
    for (size_t i = 0; i < CANDIDATES; i++) {
        Rows rows = {block->samples, block->count};
        if (peak_height(&spectrum, signal, rows, CANDIDATE_HZ[i]) > STANDS_OUT) {
            found.frequencies[found.count++] = CANDIDATE_HZ[i];
        }
    }
    return found.count > 0 ? found : both;
}
