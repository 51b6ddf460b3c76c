#include "epochs/outputs.h"

#include "base/memory.h"
#include "cli/value.h"
#include "signal/channels.h"

#include <fnmatch.h>

/* Channels are usually added in order, so the search starts from the last. */
static size_t track_of(Outputs *outputs, const Signal *signal, size_t channel) {
    for (size_t track = outputs->track_count; track-- > 0;) {
        if (outputs->channels[track] == channel) {
            return track;
        }
    }
    if (!outputs->channels) {
        outputs->channels = NEW(size_t, signal->channel_count);
        outputs->gains = NEW(double, signal->channel_count);
    }
    outputs->channels[outputs->track_count] = channel;
    outputs->gains[outputs->track_count] = signal->channels[channel].gain;
    return outputs->track_count++;
}

bool outputs_add(Outputs *outputs, const Signal *signal, const char *label, const size_t *channels,
                 size_t count, Error *err) {
    const Channel *first = &signal->channels[channels[0]];
    for (size_t i = 1; i < count; i++) {
        const Channel *other = &signal->channels[channels[i]];
        if (other->unit != first->unit) {
            return FAIL(err, "channel %s is in '%s' but %s is in '%s'; group channels of one kind",
                        first->name, first->unit, other->name, other->unit);
        }
    }
    Pool pool = {count, NEW(size_t, count)};
    for (size_t i = 0; i < count; i++) {
        pool.tracks[i] = track_of(outputs, signal, channels[i]);
    }
    outputs->unit = outputs->count == 0 || outputs->unit == first->unit ? first->unit : NULL;
    RESIZE(outputs->pools, outputs->count + 1)[outputs->count] = pool;
    RESIZE(outputs->labels, outputs->count + 1)[outputs->count] = cell_label(label);
    outputs->count++;
    return true;
}

/* A name gives that channel, and a pattern the neural channels that match it. */
static bool choose(const Signal *signal, const char *text, bool *chosen, Error *err) {
    size_t channel;
    if (signal_find_channel(signal, text, &channel, err)) {
        chosen[channel] = true;
        return true;
    }
    bool found = false;
    for (size_t c = 0; c < signal->channel_count; c++) {
        if (!signal->channels[c].auxiliary && fnmatch(text, signal->channels[c].name, 0) == 0) {
            found = chosen[c] = true;
        }
    }
    return found;
}

static bool add_group(Outputs *outputs, const Signal *signal, const char *text, Error *err) {
    const char *name;
    const char *list;
    if (!option_split(text, "NAME=CHANNELS", &name, &list, err)) {
        return false;
    }
    for (size_t i = 0; i < outputs->count; i++) {
        if (cell_equal(outputs->labels[i], cell_label(name))) {
            return FAIL_USAGE(err, "two groups are named '%s'; rename one", name);
        }
    }
    OWNED_BY(names_free) Names members = {0};
    OWNED bool *chosen = NEW(bool, signal->channel_count);
    names_split(&members, list, ',');
    for (size_t i = 0; i < members.count; i++) {
        if (!choose(signal, members.items[i], chosen, err)) {
            return false;
        }
    }
    OWNED size_t *channels = NEW(size_t, signal->channel_count);
    size_t count = 0;
    for (size_t c = 0; c < signal->channel_count; c++) {
        if (chosen[c] && !signal->channels[c].auxiliary) {
            channels[count++] = c;
        }
    }
    return count > 0 ? outputs_add(outputs, signal, name, channels, count, err)
                     : FAIL(err, "every channel of '%s' is bad or auxiliary; leave it out", name);
}

bool outputs_add_groups(Outputs *outputs, const Signal *signal, const Names *groups, Error *err) {
    for (size_t i = 0; i < groups->count; i++) {
        if (!add_group(outputs, signal, groups->items[i], err)) {
            return FAIL_WITHIN(err, "--group");
        }
    }
    return true;
}

bool outputs_add_neural(Outputs *outputs, const Signal *signal, bool apart, Error *err) {
    if (apart ? !signal_require_neural(signal, err) : !signal_neural_unit(signal, err)) {
        return false;
    }
    OWNED size_t *channels = NEW(size_t, signal->channel_count);
    size_t count = 0;
    for (size_t c = 0; c < signal->channel_count; c++) {
        if (!signal->channels[c].auxiliary) {
            channels[count++] = c;
        }
    }
    bool ok = apart || outputs_add(outputs, signal, "", channels, count, err);
    for (size_t i = 0; ok && apart && i < count; i++) {
        ok = outputs_add(outputs, signal, signal->channels[channels[i]].name, &channels[i], 1, err);
    }
    return ok;
}

void outputs_free(Outputs *outputs) {
    for (size_t i = 0; i < outputs->count; i++) {
        free(outputs->pools[i].tracks);
    }
    free(outputs->channels);
    free(outputs->gains);
    free(outputs->pools);
    free(outputs->labels);
    *outputs = (Outputs){0};
}
