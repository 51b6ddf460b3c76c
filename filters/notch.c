/* notch: removes mains hum with narrow Butterworth band-stop filters. */
#include "base/memory.h"
#include "cli/value.h"
#include "notch/mains.h"
#include "signal/channels.h"
#include "signal/iir_steps.h"
#include "stream/filter.h"

#include <string.h>

/* Of the low-pass prototype, so that each band-stop has four poles. */
enum { ORDER = 2, MAX_HARMONICS = 1000 };
/* At first all the hum comes through, and it can be many times the size of the signal. */
static const double SETTLED = 1e-3;

static const char *frequency_text;
static double width;
static bool harmonics;
static double ceiling;
static bool ceiling_given;
static bool zero_phase;

static bool automatic;
static Mains mains = {2, {50, 60}};
static const Signal *input;
static Signal *output;

/* The first rows on a new clock, which wait until the mains has been found in them. */
static struct {
    int64_t judged_clock;
    Block block;
    Buffer samples;
    BadSpanList bad;
} opening;

static const Option options[] = {
    {NULL, "HZ", "the frequency to remove, or auto to find 50 or 60 Hz mains",
     .text = &frequency_text, .required = true},
    {"width", "HZ", "the width of a notch, where it is 3 dB deep", .initial = "2", .number = &width,
     .positive = true},
    {"harmonics", NULL, "remove multiples of the frequency too", .flag = &harmonics},
    {"up-to", "HZ", "the highest multiple to remove; implies --harmonics", .initial = "1000",
     .number = &ceiling, .given = &ceiling_given, .positive = true},
    {"zero-phase", NULL, "filter forwards and backwards, so that nothing shifts in time",
     .flag = &zero_phase},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    double *lowest = &mains.frequencies[0];
    automatic = strcmp(frequency_text, "auto") == 0;
    if (!automatic) {
        mains.count = 1;
        if (!option_store(&(Option){NULL, "HZ", .number = lowest, .positive = true}, frequency_text,
                          err)) {
            return false;
        }
    }
    ceiling = harmonics || ceiling_given ? ceiling : 0;
    if (ceiling / *lowest > MAX_HARMONICS) {
        return FAIL_USAGE(err, "that is over %d harmonics; lower --up-to", MAX_HARMONICS);
    }
    return width < *lowest ||
           FAIL_USAGE(err, "--width must be less than the frequency, %g", *lowest);
}

static bool use_notches(Error *err) {
    OWNED_BY(sections_free) Sections sections = {0};
    for (const double *hz = mains.frequencies; hz < mains.frequencies + mains.count; hz++) {
        for (int k = 1; k * *hz <= fmax(ceiling, *hz) && 2 * k * *hz + width < input->rate; k++) {
            Interval band = {(k * *hz - width / 2) / input->rate,
                             (k * *hz + width / 2) / input->rate};
            butterworth_add_stop(&sections, ORDER, band);
        }
    }
    return iir_use(&sections, (IirSettings){zero_phase, SETTLED}, input, output, err);
}

static bool start(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)stage;
    input = in;
    output = out;
    opening.judged_clock = -1;
    bool fits = automatic ? signal_check_held(in, MAINS_SECONDS * in->rate, signal_row_size(in),
                                              "downsample first", err)
                          : signal_check_frequency(in, "the notch",
                                                   mains.frequencies[0] + width / 2, false, err);
    return fits && use_notches(err);
}

static bool judge_opening(Stage *stage, Error *err) {
    Block block = opening.block;
    block.samples = opening.samples.bytes;
    block.bad = bad_spans_merged(&opening.bad);
    opening.judged_clock = block.clock;
    opening.block.count = opening.samples.size = 0;
    mains = mains_find(input, &block);
    bool ok = use_notches(err) && iir_flow(stage, &block, err);
    opening.bad.count = 0;
    return ok;
}

static bool flow(Stage *stage, const Block *block, Error *err) {
    if (!automatic || block->clock == opening.judged_clock) {
        return iir_flow(stage, block, err);
    }
    if (opening.block.count == 0) {
        opening.block = (Block){block->clock, block->origin, block->start};
    }
    opening.block.count += block->count;
    buffer_add(&opening.samples, block->samples, block->count * signal_row_size(input));
    bad_spans_add_all(&opening.bad, block, 0);
    return (double)opening.block.count < MAINS_SECONDS * input->rate || judge_opening(stage, err);
}

static bool finish_stretch(Stage *stage, Error *err) {
    return (opening.block.count == 0 || judge_opening(stage, err)) && iir_finish(stage, err);
}

static const Filter filter = {
    .usage = {"notch", "remove mains hum", options},
    .setup = setup,
    .signal = {start, flow, finish_stretch},
};

int main(int argc, char **argv) {
    return filter_main(&filter, argc, argv);
}
