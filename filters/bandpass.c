/* bandpass: a Butterworth high-pass, low-pass or band-pass filter. */
#include "base/memory.h"
#include "signal/channels.h"
#include "signal/iir_steps.h"
#include "stream/filter.h"

/* The filter starts in the steady state of the first sample, so it errs by about the signal's size.
 * It has settled at a hundredth of that. A slow high-pass errs by a drift, which may be larger as
 * long as it changes by less than that in a second. */
static const Interval SETTLED = {0.01, 0.25};

static double low;
static double high;
static int64_t order;
static bool zero_phase;

static const Option options[] = {
    {"low", "HZ", "remove what is slower than this", .number = &low, .positive = true},
    {"high", "HZ", "remove what is faster than this", .number = &high, .positive = true},
    {"order", "N", "the steepness of each edge, in steps of 6 dB an octave", .initial = "4",
     .integer = &order, .min = 1, .max = 16},
    {"zero-phase", NULL, "filter forwards and backwards, so that nothing shifts in time",
     .flag = &zero_phase},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    if (isnan(low) && isnan(high)) {
        return FAIL_USAGE(err, "give --low, --high or both");
    }
    return !(low >= high) || FAIL_USAGE(err, "--low must be below --high");
}

static bool start(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)stage;
    if (!signal_check_frequency(in, isnan(high) ? "--low" : "--high", fmax(low, high), false,
                                err)) {
        return false;
    }
    out->highpass = fmax(in->highpass, low);
    out->lowpass = in->lowpass > 0 ? fmin(in->lowpass, high) : fmax(0, high);
    OWNED_BY(sections_free) Sections sections = {0};
    Interval band = {isnan(low) ? 0 : low / in->rate, isnan(high) ? 0.5 : high / in->rate};
    butterworth_add_pass(&sections, (int)order, band);
    double settled = isnan(low) ? SETTLED.from : clamp(SETTLED.from / (2 * M_PI * low), SETTLED);
    return iir_use(&sections, (IirSettings){zero_phase, settled}, in, out, err);
}

static const Filter filter = {
    .usage = {"bandpass", "remove drift, or keep a band of frequencies", options},
    .setup = setup,
    .signal = {start, iir_flow, iir_finish},
};

int main(int argc, char **argv) {
    return filter_main(&filter, argc, argv);
}
