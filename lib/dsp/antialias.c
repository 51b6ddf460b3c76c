#include "dsp/antialias.h"

#include "base/memory.h"

#include <math.h>
#include <stdbool.h>

/* Frequencies here are in units of the final rate. */
static const double PASSBAND = 0.4;
/* In dB. Kaiser's formulas promise a little more than short filters give, and 80 is needed. */
static const double ATTENUATION = 86;
/* Sets of taps between one final sample and the next. Interpolating linearly between them errs by
 * (pi PASSBAND / PHASES)^2 / 2, which is 98 dB down. */
static const double PHASES = 256;
enum { MAX_FACTOR = 128, OUTPUT_COST = 6 /* of starting and storing a sum, in taps */ };

/* The half length, in inputs, of a filter that stops what would alias into the passband. */
static double half_length(double from, double to) {
    double transition = 2 * M_PI * (to - 2 * PASSBAND) / from;
    return ceil((ATTENUATION - 7.95) / (2.285 * transition) / 2);
}

/* Multiplications for each final sample. */
static double cost(double from, double to) {
    return from == to ? 0 : (2 * half_length(from, to) + OUTPUT_COST) * to;
}

/* I0, by its power series: GSL has it, but loading GSL takes longer than filtering a short file. */
static double bessel_i0(double x) {
    double sum = 1;
    double term = 1;
    for (int k = 1; term > 1e-12 * sum; k++) {
        term *= x * x / (4 * k * k);
        sum += term;
    }
    return sum;
}

static double windowed_sinc(double distance, double step, double half) {
    double beta = 0.1102 * (ATTENUATION - 8.7);
    double place = distance / half;
    double angle = M_PI * distance / step;
    if (fabs(place) > 1) {
        return 0;
    }
    return bessel_i0(beta * sqrt(1 - place * place)) * (angle == 0 ? 1 : sin(angle) / angle);
}

static Decimator design(double from, double to, double step) {
    double half = half_length(from, to);
    bool whole = step == floor(step);
    Decimator decimator = {
        .step = step,
        .lead = (size_t)half,
        .tap_count = 2 * (size_t)half + 1,
        .phase_count = whole ? 0 : (size_t)ceil(PHASES / from),
    };
    size_t count = decimator.tap_count;
    decimator.taps = NEW(float, (decimator.phase_count + 1) * count);
    OWNED double *weights = NEW(double, count);
    for (size_t phase = 0; phase <= decimator.phase_count; phase++) {
        double centre = half + (whole ? 0 : (double)phase / (double)decimator.phase_count);
        double sum = 0;
        for (size_t k = 0; k < count; k++) {
            weights[k] = windowed_sinc((double)k - centre, step, half);
            sum += weights[k];
        }
        for (size_t k = 0; k < count; k++) {
            decimator.taps[phase * count + k] = (float)(weights[k] / sum);
        }
    }
    return decimator;
}

/* Two whole factors, either of which may be 1, that leave at least 2 for the last stage. */
static void choose_factors(double ratio, int factors[2]) {
    double least = cost(ratio, 1);
    for (int a = 2; a <= MAX_FACTOR; a++) {
        for (int b = 1; b <= MAX_FACTOR && 2 * a * b <= ratio; b++) {
            double rest = ratio / (a * b);
            /* A fractional step also pays for interpolating its taps. */
            double last = cost(rest, 1) * (rest == floor(rest) ? 1 : 2);
            double total = cost(ratio, ratio / a) + cost(ratio / a, rest) + last;
            if (total < least) {
                least = total;
                factors[0] = a;
                factors[1] = b;
            }
        }
    }
}

size_t antialias_design(double ratio, Decimator stages[MAX_DECIMATORS]) {
    int factors[MAX_DECIMATORS - 1] = {1, 1};
    choose_factors(ratio, factors);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(factors) && factors[i] > 1; i++) {
        stages[count++] = design(ratio, ratio / factors[i], factors[i]);
        ratio /= factors[i];
    }
    stages[count++] = design(ratio, 1, ratio);
    return count;
}

const float *decimator_taps(const Decimator *decimator, double fraction, float *scratch) {
    if (fraction == 0) {
        return decimator->taps;
    }
    double place = fraction * (double)decimator->phase_count;
    size_t phase = (size_t)place;
    float share = (float)(place - (double)phase);
    const float *before = decimator->taps + phase * decimator->tap_count;
    const float *after = before + decimator->tap_count;
    for (size_t k = 0; k < decimator->tap_count; k++) {
        scratch[k] = before[k] + share * (after[k] - before[k]);
    }
    return scratch;
}
