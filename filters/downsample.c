/* downsample: lowers a signal's rate, without aliasing or a shift in time. */
#include "downsample/downsampler.h"
#include "signal/channels.h"
#include "signal/transform_steps.h"
#include "stream/filter.h"

enum { MAX_RATIO = 100000 };
/* A clock that was measured to run this much slow still counts as having its nominal rate. */
static const double RATE_TOLERANCE = 1e-3;

static double rate;
static double ratio;
static double reach;

static const Option options[] = {
    {NULL, "RATE", "the new rate, in Hz", .number = &rate, .positive = true, .required = true},
    {0},
};

static void spread(BadSpan span, BadSpanList *out) {
    span.first = (int64_t)ceil(((double)span.first - reach) / ratio);
    span.end = (int64_t)ceil(((double)span.end + reach) / ratio) + 1;
    bad_spans_add(out, span);
}

static bool start(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)stage;
    ratio = in->rate / rate;
    if (ratio < 1 - RATE_TOLERANCE) {
        return FAIL(err, "the signal is at %g Hz, already below %g Hz; ask for no more than that",
                    in->rate, rate);
    }
    if (ratio > MAX_RATIO) {
        return FAIL(err, "%g Hz to %g Hz is a fall of over %d times; downsample in two steps",
                    in->rate, rate, MAX_RATIO);
    }
    out->rate = rate;
    if (ratio == 1) {
        transform_use(NULL, NULL, in, out);
        return true;
    }
    Transform *downsampler = downsampler_new(signal_layout(in), ratio);
    reach = downsampler_reach(downsampler);
    transform_use(downsampler, spread, in, out);
    return true;
}

static const Filter filter = {
    .usage = {"downsample", "lower a signal's sampling rate", options},
    .signal = {start, transform_flow, transform_finish},
};

int main(int argc, char **argv) {
    return filter_main(&filter, argc, argv);
}
