/* reref: takes a common reference from every neural channel. */
#include "base/memory.h"
#include "dsp/reference.h"
#include "signal/channels.h"
#include "signal/transform_steps.h"
#include "stream/filter.h"

static ReferenceMethod method;
static Names reference;
static Names excluded;
static Names bad;

static const Option options[] = {
    {"method", "average|median", "how the channels of the reference are combined",
     .initial = "average", .choice = &method},
    {"reference", "CHANNELS", "the channels of the reference, if not all the neural ones",
     .list = &reference},
    {"exclude", "CHANNELS", "channels to leave out of the reference", .list = &excluded},
    {"bad", "CHANNELS", "channels to leave out of the reference and of later means", .list = &bad},
    {0},
};

static bool set_givers(const Signal *signal, const Names *names, bool gives, ReferenceRole *roles,
                       Error *err) {
    for (size_t i = 0; i < names->count; i++) {
        size_t channel;
        if (!signal_find_channel(signal, names->items[i], &channel, err)) {
            return false;
        }
        roles[channel].gives = gives;
    }
    return true;
}

/* A lone reference becomes zero, and would dilute a mean of power unless it were set aside. */
static bool check_givers(Signal *out, const char *unit, const ReferenceRole *roles, Error *err) {
    size_t count = 0;
    Channel *last = NULL;
    for (size_t c = 0; c < out->channel_count; c++) {
        if (roles[c].gives) {
            count++;
            last = &out->channels[c];
            if (last->unit != unit) {
                return FAIL(err, "%s is in '%s', but the neural channels are in '%s'; leave it out",
                            last->name, last->unit, unit);
            }
        }
    }
    if (!last) {
        return FAIL(err, "no channel is left for the reference; exclude fewer");
    }
    last->auxiliary |= count == 1;
    return signal_require_neural(out, err) ||
           FAIL(err, "%s is the only neural channel, and would be its own reference; acquire more",
                last->name);
}

static bool set_aside_bad(Signal *out, Error *err) {
    for (size_t i = 0; i < bad.count; i++) {
        size_t channel;
        if (!signal_find_channel(out, bad.items[i], &channel, err)) {
            return false;
        }
        out->channels[channel].auxiliary = true;
    }
    return true;
}

static ReferenceRole *channel_roles;

static void spread(BadSpan span, BadSpanList *out) {
    if (span.channel != EVERY_CHANNEL && channel_roles[span.channel].gives) {
        span.channel = EVERY_CHANNEL;
    }
    bad_spans_add(out, span);
}

static bool start(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)stage;
    if (!set_aside_bad(out, err)) {
        return false;
    }
    ReferenceRole *roles = channel_roles = NEW(ReferenceRole, in->channel_count);
    for (size_t c = 0; c < in->channel_count; c++) {
        const Channel *channel = &in->channels[c];
        bool neural = !out->channels[c].auxiliary;
        roles[c] =
            (ReferenceRole){channel->gain, channel->offset, neural && !reference.count, neural};
        out->channels[c].gain = 1;
        out->channels[c].offset = 0;
    }
    const char *unit = signal_neural_unit(out, err);
    if (!unit || !set_givers(in, &reference, true, roles, err) ||
        !set_givers(in, &excluded, false, roles, err) || !set_givers(in, &bad, false, roles, err) ||
        !check_givers(out, unit, roles, err)) {
        return false;
    }
    transform_use(reference_new(signal_layout(in), roles, method), spread, in, out);
    return true;
}

static const Filter filter = {
    .usage = {"reref", "subtract a common reference from the channels", options},
    .signal = {start, transform_flow, transform_finish},
};

int main(int argc, char **argv) {
    return filter_main(&filter, argc, argv);
}
