/* notch: removes mains hum with narrow Butterworth band-stop filters. */
#include "base/memory.h"
#include "signal/channels.h"
#include "signal/iir_steps.h"
#include "stream/filter.h"

/* Of the low-pass prototype, so that each band-stop has four poles. */
enum { ORDER = 2, MAX_HARMONICS = 1000 };
/* At first all the hum comes through, and it can be many times the size of the signal. */
static const double SETTLED = 1e-3;

static double mains;
static double width;
static bool harmonics;
static double ceiling;
static bool ceiling_given;
static bool zero_phase;

static const Option options[] = {
    {NULL, "HZ", "the frequency to remove: 50 or 60 for mains", .number = &mains, .positive = true,
     .required = true},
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
    ceiling = harmonics || ceiling_given ? fmax(ceiling, mains) : mains;
    if (ceiling / mains > MAX_HARMONICS) {
        return FAIL_USAGE(err, "that is over %d harmonics; lower --up-to", MAX_HARMONICS);
    }
    return width < mains || FAIL_USAGE(err, "--width must be less than the frequency, %g", mains);
}

static bool start(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)stage;
    if (!signal_check_frequency(in, "the notch", mains + width / 2, false, err)) {
        return false;
    }
    OWNED_BY(sections_free) Sections sections = {0};
    for (int k = 1; k * mains <= ceiling && k * mains + width / 2 < in->rate / 2; k++) {
        Interval band = {(k * mains - width / 2) / in->rate, (k * mains + width / 2) / in->rate};
        butterworth_add_stop(&sections, ORDER, band);
    }
    return iir_use(&sections, (IirSettings){zero_phase, SETTLED}, in, out, err);
}

static const Filter filter = {
    .usage = {"notch", "remove mains hum", options},
    .setup = setup,
    .signal = {start, iir_flow, iir_finish},
};

int main(int argc, char **argv) {
    return filter_main(&filter, argc, argv);
}
