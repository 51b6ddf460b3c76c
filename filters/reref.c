/* reref: takes a reference from every neural channel. */
#include "base/memory.h"
#include "reref/bipolar.h"
#include "reref/fit_steps.h"
#include "reref/roles.h"
#include "signal/channels.h"
#include "signal/transform_steps.h"
#include "stream/filter.h"

static ReferenceMethod method;
static bool method_given;
static ReferenceChoice choice;
static FitSettings fit;
static bool bipolar;
static Names pairs;
static const char *prefix;

static ReferenceRole *roles;

static const Option options[] = {
    {"reference", "CHANNELS", "the channels of the reference, if not all the neural ones",
     .list = &choice.reference},
    {"method", "average|median", "how the channels of the reference are combined",
     .initial = "average", .choice = &method, .given = &method_given},
    {"exclude", "CHANNELS", "channels to leave out of the reference", .list = &choice.excluded},
    {"bad", "CHANNELS", "channels to leave out of the reference and of later means",
     .list = &choice.bad},
    {"fit", NULL, "scale the reference to each channel by least squares", .flag = &choice.fitted},
    {"fit-first", "S", "fit only the first S seconds, as a live stream needs; implies --fit",
     .number = &fit.seconds, .positive = true},
    {"dff", NULL, "give dF/F, in percent of the fitted reference; implies --fit",
     .flag = &fit.relative},
    {"bipolar", NULL, "give each neural channel less the next", .flag = &bipolar},
    {"pairs", "A:B,...", "give A less B for each of these; implies --bipolar", .list = &pairs},
    {"prefix", "P", "put P before the name of the table of fits", .text = &prefix},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    stage->prefix = prefix;
    choice.fitted |= fit.relative || !isnan(fit.seconds);
    fit.seconds = isnan(fit.seconds) ? INFINITY : fit.seconds;
    bipolar |= pairs.count > 0;
    if (bipolar &&
        (choice.fitted || method_given || choice.reference.count + choice.excluded.count > 0)) {
        return FAIL_USAGE(err,
                          "--bipolar has no common reference, so it takes only --pairs and --bad");
    }
    return !fit.relative || choice.reference.count > 0 ||
           FAIL_USAGE(err, "--dff needs the control channel; name it with --reference");
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.holds_signal = choice.fitted};
}

static void spread(BadSpan span, BadSpanList *out) {
    bad_spans_add(out, roles_spread(roles, span));
}

static bool start(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)stage;
    if (!set_aside_bad(&choice, out, err)) {
        return false;
    }
    if (bipolar) {
        return bipolar_use(&pairs, in, out, err);
    }
    roles = NEW(ReferenceRole, in->channel_count);
    if (!roles_choose(&choice, out, roles, err)) {
        return false;
    }
    Transform *reference = reference_new(signal_layout(in), roles, method);
    transform_use(reference, spread, in, out);
    if (choice.fitted) {
        fit_start(fit, in, out, reference, roles);
    }
    return true;
}

static bool draws_on(size_t channel) {
    return bipolar ? bipolar_draws_on(channel) : roles[channel].gives;
}

static bool flow(Stage *stage, const Block *block, Error *err) {
    return (choice.fitted ? fit_flow : transform_flow)(stage, block, err);
}

static bool finish_stretch(Stage *stage, Error *err) {
    return (choice.fitted ? fit_finish_stretch : transform_finish)(stage, err);
}

static bool drain(Stage *stage, Table *unused, Error *err) {
    (void)unused;
    return !choice.fitted || fit_drain(stage, err);
}

static const Filter filter = {
    .usage = {"reref", "subtract a reference from the channels", options},
    .setup = setup,
    .modes = modes,
    .signal = {start, flow, finish_stretch, .draws_on = draws_on},
    .drain = drain,
};

int main(int argc, char **argv) {
    return filter_main(&filter, argc, argv);
}
