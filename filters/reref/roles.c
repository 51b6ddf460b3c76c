#include "reref/roles.h"

#include "signal/channels.h"

bool set_aside_bad(const ReferenceChoice *choice, Signal *out, Error *err) {
    for (size_t i = 0; i < choice->bad.count; i++) {
        size_t channel;
        if (!signal_find_channel(out, choice->bad.items[i], &channel, err)) {
            return false;
        }
        out->channels[channel].auxiliary = true;
    }
    return true;
}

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

/* A lone reference becomes zero, and would dilute a mean of power unless it were set aside. `unit`
 * is that which the reference must have, or NULL for any one unit. */
static bool check_givers(Signal *out, const char *unit, const ReferenceRole *roles, Error *err) {
    size_t count = 0;
    Channel *last = NULL;
    for (size_t c = 0; c < out->channel_count; c++) {
        if (roles[c].gives) {
            count++;
            last = &out->channels[c];
            unit = unit ? unit : last->unit;
            if (last->unit != unit) {
                return FAIL(err, "%s is in '%s', but the other channels are in '%s'; leave it out",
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

bool roles_choose(const ReferenceChoice *choice, Signal *out, ReferenceRole *roles, Error *err) {
    for (size_t c = 0; c < out->channel_count; c++) {
        Channel *channel = &out->channels[c];
        bool neural = !channel->auxiliary;
        roles[c] = (ReferenceRole){channel->gain, channel->offset,
                                   neural && choice->reference.count == 0, neural};
        channel->gain = 1;
        channel->offset = 0;
    }
    const char *unit = choice->fitted ? NULL : signal_neural_unit(out, err);
    if ((!choice->fitted && !unit) || !set_givers(out, &choice->reference, true, roles, err) ||
        !set_givers(out, &choice->excluded, false, roles, err) ||
        !set_givers(out, &choice->bad, false, roles, err)) {
        return false;
    }
    for (size_t c = 0; choice->fitted && choice->reference.count > 0 && c < out->channel_count;
         c++) {
        roles[c].takes &= !roles[c].gives;
        out->channels[c].auxiliary |= roles[c].gives;
    }
    return check_givers(out, unit, roles, err);
}

BadSpan roles_spread(const ReferenceRole *roles, BadSpan span) {
    if (span.channel != EVERY_CHANNEL && roles[span.channel].gives) {
        span.channel = EVERY_CHANNEL;
    }
    return span;
}
