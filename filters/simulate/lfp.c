#include "simulate/lfp.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"

#include <complex.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

typedef uint32_t Words VECTOR_OF(32);
typedef int16_t Shorts VECTOR_OF(16);

/* One-pole low-passes a factor of 5 apart, each weighted by 1/sqrt(corner), sum to 1/f power. */
enum { POLE_COUNT = 6 };
static const double lowest_corner_hz = 0.1;
static const double corner_ratio = 5;
static const double background_weight = 12; /* gives about 500/f uV^2/Hz */

static const double gamma_hz = 52;
static const double gamma_width_hz = 35;
static const double gamma_weight = 3.6; /* makes a unit burst match the background from 31 to 80 */
static const double drift_hz = 0.04;
static const double drift_microvolts = 150;
static const double mains_microvolts = 40;
static const double onset_seconds = 0.008;
static const float shared_share = 0.4F; /* of the amplitude of each channel's noise */

/* Eight channels. */
typedef struct {
    Words random[2];
    Floats poles[POLE_COUNT];
    Floats resonance[2];
    Floats drift[2]; /* weights of the slow cosine and sine */
    Floats mains;
} Lanes;

struct Lfp {
    size_t channel_count;
    Lanes *lanes;
    Words shared_random[2];
    float pole_decay[POLE_COUNT];
    float pole_input[POLE_COUNT];
    float resonance_feedback[2];
    float resonance_input;
    float onset;
    float gamma;
    float artefact;
    float gain; /* of the background */
    double complex mains, mains_step;
    double complex drift, drift_step;
};

static void seed_words(Words random[2], gsl_rng *rng) {
    for (int lane = 0; lane < FLOAT_LANES; lane++) {
        random[0][lane] = (uint32_t)gsl_rng_get(rng);
        random[1][lane] = (uint32_t)gsl_rng_get(rng) | 1;
    }
}

static void seed_lanes(Lanes *lanes, gsl_rng *rng) {
    const double counts = 1 / LFP_MICROVOLTS_PER_COUNT;
    seed_words(lanes->random, rng);
    for (int lane = 0; lane < FLOAT_LANES; lane++) {
        lanes->drift[0][lane] = (float)gsl_ran_gaussian(rng, drift_microvolts * counts);
        lanes->drift[1][lane] = (float)gsl_ran_gaussian(rng, drift_microvolts * counts);
        lanes->mains[lane] = (float)(gsl_ran_flat(rng, 0.5, 1.5) * mains_microvolts * counts);
    }
}

static void design_filters(Lfp *lfp, double rate) {
    /* The gain that turns noise of unit variance into a density of 1 uV^2/Hz, in counts. */
    double unit = sqrt(rate / 2) / LFP_MICROVOLTS_PER_COUNT;
    for (int k = 0; k < POLE_COUNT; k++) {
        double corner = lowest_corner_hz * pow(corner_ratio, k);
        double decay = exp(-2 * M_PI * corner / rate);
        lfp->pole_decay[k] = (float)decay;
        lfp->pole_input[k] = (float)((1 - decay) * unit * background_weight / sqrt(corner));
    }
    /* y = x + a1 y' + a2 y'', taken as y - y'', is a band-pass that peaks at 2 / (1 - radius^2). */
    double radius = exp(-M_PI * gamma_width_hz / rate);
    lfp->resonance_feedback[0] = (float)((1 + radius * radius) * cos(2 * M_PI * gamma_hz / rate));
    lfp->resonance_feedback[1] = (float)(-radius * radius);
    lfp->resonance_input = (float)(unit * gamma_weight * (1 - radius * radius) / 2);
    lfp->onset = (float)(1 - exp(-1 / (onset_seconds * rate)));
}

Lfp *lfp_new(double rate, size_t channel_count, double mains_hz, gsl_rng *rng) {
    size_t lane_groups = divide_up(channel_count, FLOAT_LANES);
    Lfp *lfp = NEW(Lfp, 1);
    *lfp = (Lfp){
        .channel_count = channel_count,
        .lanes = NEW(Lanes, lane_groups),
        .gain = 1,
        .mains = 1,
        .mains_step = cexp(2 * M_PI * I * mains_hz / rate),
        .drift = 1,
        .drift_step = cexp(2 * M_PI * I * drift_hz / rate),
    };
    design_filters(lfp, rate);
    seed_words(lfp->shared_random, rng);
    for (size_t i = 0; i < lane_groups; i++) {
        seed_lanes(&lfp->lanes[i], rng);
    }
    return lfp;
}

void lfp_free(Lfp *lfp) {
    free(lfp->lanes);
    free(lfp);
}

/* Uniform noise of unit variance from xoroshiro64*, a generator in each lane. The filters that
 * follow make it normal. */
VECTOR_INLINE Floats white(Words state[2]) {
    Words result = state[0] * 0x9e3779bb;
    Words mixed = state[0] ^ state[1];
    state[0] = (state[0] << 26 | state[0] >> 6) ^ mixed ^ mixed << 9;
    state[1] = mixed << 13 | mixed >> 19;
    return __builtin_convertvector((Ints)result, Floats) * (1.7320508F * 0x1p-31F);
}

VECTOR_INLINE Floats background(const Lfp *lfp, Lanes *lanes, Floats noise) {
    Floats sum = {0};
#pragma GCC unroll 6
    for (int k = 0; k < POLE_COUNT; k++) {
        lanes->poles[k] = lfp->pole_decay[k] * lanes->poles[k] + lfp->pole_input[k] * noise;
        sum += lanes->poles[k];
    }
    return sum;
}

VECTOR_INLINE Floats resonate(const Lfp *lfp, Lanes *lanes, Floats noise) {
    Floats next = lfp->resonance_input * noise + lfp->resonance_feedback[0] * lanes->resonance[0] +
                  lfp->resonance_feedback[1] * lanes->resonance[1];
    Floats passed = next - lanes->resonance[1];
    lanes->resonance[1] = lanes->resonance[0];
    lanes->resonance[0] = next;
    return passed;
}

/* Clips, as an amplifier does. */
VECTOR_INLINE Shorts to_counts(Floats values) {
    Ints counts = __builtin_convertvector(values, Ints);
    Ints clipped = (counts > INT16_MAX) | (counts < INT16_MIN);
    Ints rail = (counts >> 31) ^ INT16_MAX;
    return __builtin_convertvector((counts & ~clipped) | (rail & clipped), Shorts);
}

/* Written out, since C's complex product stops to check for infinities. */
VECTOR_INLINE double complex turn(double complex phasor, double complex step) {
    return __builtin_complex(creal(phasor) * creal(step) - cimag(phasor) * cimag(step),
                             creal(phasor) * cimag(step) + cimag(phasor) * creal(step));
}

VECTORISED void lfp_generate(Lfp *lfp, LfpBurst burst, size_t count, int16_t *samples) {
    const float own_share = sqrtf(1 - shared_share * shared_share);
    /* Never quite zero, since a level that decays to zero passes through slow subnormals. */
    const float gamma = (float)sqrt(burst.gamma + 1e-20);
    const float artefact = (float)sqrt(burst.artefact + 1e-20);
    const float gain = (float)sqrt(1 + burst.broadband);
    for (size_t row = 0; row < count; row++, samples += lfp->channel_count) {
        lfp->gamma += lfp->onset * (gamma - lfp->gamma);
        lfp->artefact += lfp->onset * (artefact - lfp->artefact);
        lfp->gain += lfp->onset * (gain - lfp->gain);
        lfp->mains = turn(lfp->mains, lfp->mains_step);
        lfp->drift = turn(lfp->drift, lfp->drift_step);
        Floats shared = white(lfp->shared_random);
        float shared_background = shared_share * shared[0] + lfp->artefact * shared[1];
        for (size_t first = 0; first < lfp->channel_count; first += FLOAT_LANES) {
            Lanes *lanes = &lfp->lanes[first / FLOAT_LANES];
            Floats noise = own_share * white(lanes->random) + shared_background;
            Floats value = background(lfp, lanes, lfp->gain * noise);
            noise = own_share * white(lanes->random) + shared_share * shared[2];
            value += lfp->gamma * resonate(lfp, lanes, noise);
            value += lanes->mains * (float)cimag(lfp->mains);
            value += lanes->drift[0] * (float)creal(lfp->drift) +
                     lanes->drift[1] * (float)cimag(lfp->drift);
            Shorts counts = to_counts(value);
            if (first + FLOAT_LANES <= lfp->channel_count) {
                *(Shorts *)&samples[first] = counts;
            } else {
                memcpy(&samples[first], &counts, (lfp->channel_count - first) * sizeof *samples);
            }
        }
    }
}
