#include "downsample/antialias.h"

#include "base/memory.h"
#include "base/scalar.h"

/* Frequencies here are in units of the new rate. */
static const double PASSBAND = 0.4;
static const double STOPBAND = 0.6;
/* In dB. Kaiser's formulas promise a little more than short filters give. */
static const double ATTENUATION = 86;
static const double COMB_LEAK = 9e-5;
/* Sets of taps between one output and the next. Interpolating linearly between them errs by
 * (pi PASSBAND / PHASES)^2 / 2, which is 98 dB down. */
static const double PHASES = 256;
/* Of a step that is not whole, which has to interpolate its taps. */
static const double FRACTION_COST = 1.5;

/* The inverse of the comb's droop, as 1 + a u + b u^2 with u = sin^2(pi frequency / step). That is
 * a filter of five taps, given from the middle outwards. */
typedef struct {
    double taps[3];
} Boost;

static bool is_whole(double step) {
    return step == floor(step);
}

static CombShape choose_comb(double ratio) {
    CombShape best = {.factor = 1};
    double least = ratio * FRACTION_COST;
    for (size_t factor = (size_t)(ratio / 2); factor > 1 && ratio / (double)factor < least;
         factor--) {
        double step = ratio / (double)factor;
        /* Unless the step is whole, a tone that belongs in the passband may be folded beside it. */
        CombShape shape = {factor, (is_whole(step) ? PASSBAND : STOPBAND) / step};
        double leak = fabs(comb_gain(shape, 1 - shape.guard) / comb_gain(shape, shape.guard));
        double cost = step * (is_whole(step) ? 1 : FRACTION_COST);
        if (leak <= COMB_LEAK && cost < least) {
            least = cost;
            best = shape;
        }
    }
    return best;
}

/* Exact at zero and at two frequencies, placed to spread the error evenly over the passband. */
static Boost fit_boost(CombShape comb, double step) {
    if (comb.factor == 1) {
        return (Boost){{1, 0, 0}};
    }
    const double frequencies[] = {0.7 * PASSBAND / step, 0.96 * PASSBAND / step};
    double u[2];
    double slope[2];
    for (size_t i = 0; i < COUNT_OF(frequencies); i++) {
        u[i] = pow(sin(M_PI * frequencies[i]), 2);
        slope[i] = (1 / comb_gain(comb, frequencies[i]) - 1) / u[i];
    }
    double b = (slope[1] - slope[0]) / (u[1] - u[0]);
    double a = slope[0] - b * u[0];
    return (Boost){{1 + a / 2 + 3 * b / 8, -(a + b) / 4, b / 16}};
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

static double kaiser_window(double place) {
    double beta = 0.1102 * (ATTENUATION - 8.7);
    return fabs(place) > 1 ? 0 : bessel_i0(beta * sqrt(1 - place * place));
}

static double ideal_response(double distance, double step, Boost boost) {
    double sum = 0;
    for (int k = -2; k <= 2; k++) {
        double angle = M_PI * (distance + k) / step;
        sum += boost.taps[abs(k)] * (angle == 0 ? 1 : sin(angle) / angle);
    }
    return sum;
}

static void write_taps(const Antialias *filter, Boost boost, double fraction, float *taps) {
    OWNED double *weights = NEW(double, filter->tap_count);
    double half = (double)filter->lead;
    double sum = 0;
    for (size_t k = 0; k < filter->tap_count; k++) {
        double distance = (double)k - half - fraction;
        weights[k] = kaiser_window(distance / half) * ideal_response(distance, filter->step, boost);
        sum += weights[k];
    }
    for (size_t k = 0; k < filter->tap_count; k++) {
        taps[k] = (float)(weights[k] / sum);
    }
}

Antialias antialias_design(double ratio) {
    Antialias filter = {.comb = choose_comb(ratio)};
    filter.step = ratio / (double)filter.comb.factor;
    double transition = 2 * M_PI * (STOPBAND - PASSBAND) / filter.step;
    filter.lead = (size_t)ceil((ATTENUATION - 7.95) / (2.285 * transition) / 2);
    filter.tap_count = 2 * filter.lead + 1;
    filter.phase_count = is_whole(filter.step) ? 0 : (size_t)ceil(PHASES / filter.step);
    filter.taps = NEW(float, (filter.phase_count + 1) * filter.tap_count);
    Boost boost = fit_boost(filter.comb, filter.step);
    for (size_t phase = 0; phase <= filter.phase_count; phase++) {
        double fraction = phase > 0 ? (double)phase / (double)filter.phase_count : 0;
        write_taps(&filter, boost, fraction, filter.taps + phase * filter.tap_count);
    }
    return filter;
}

VECTORISED const float *antialias_taps(const Antialias *filter, double fraction, float *scratch) {
    if (fraction == 0) {
        return filter->taps;
    }
    size_t count = filter->tap_count;
    double place = fraction * (double)filter->phase_count;
    size_t phase = (size_t)place;
    float share = (float)(place - (double)phase);
    const float *set = filter->taps + phase * count;
    for (size_t next = 0; next < count; next += FLOAT_LANES) {
        size_t k = size_min(next, count - FLOAT_LANES);
        Floats before = *(const Floats *)(set + k);
        *(Floats *)(scratch + k) = before + share * (*(const Floats *)(set + count + k) - before);
    }
    return scratch;
}
