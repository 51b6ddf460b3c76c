#include "signal/channels.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/report.h"

Layout signal_layout(const Signal *signal) {
    return (Layout){signal->type, signal->channel_count};
}

static const Channel *first_neural(const Signal *signal, Error *err) {
    for (size_t c = 0; c < signal->channel_count; c++) {
        if (!signal->channels[c].auxiliary) {
            return &signal->channels[c];
        }
    }
    error_set(err, ERROR_DATA,
              "every channel is auxiliary; name the neural ones with acquire --channels");
    return NULL;
}

bool signal_require_neural(const Signal *signal, Error *err) {
    return first_neural(signal, err) != NULL;
}

const char *signal_neural_unit(const Signal *signal, Error *err) {
    const Channel *first = first_neural(signal, err);
    if (!first) {
        return NULL;
    }
    for (const Channel *other = first; other < signal->channels + signal->channel_count; other++) {
        if (!other->auxiliary && other->unit != first->unit) {
            error_set(err, ERROR_DATA,
                      "channel %s is in '%s' but %s is in '%s'; choose channels of one kind with "
                      "acquire --channels",
                      first->name, first->unit, other->name, other->unit);
            return NULL;
        }
    }
    return first->unit;
}

bool signal_find_channel(const Signal *signal, const char *name, size_t *channel, Error *err) {
    OWNED_BY(names_free) Names known = {0};
    for (size_t c = 0; c < signal->channel_count; c++) {
        names_add(&known, signal->channels[c].name);
    }
    return names_find_loosely(&known, name, channel) ||
           FAIL(err, "no channel '%s'; the channels are %s", name, names_join(&known));
}

bool signal_check_frequency(const Signal *signal, const char *what, double frequency,
                            bool inclusive, Error *err) {
    double nyquist = signal->rate / 2;
    return frequency < nyquist || (inclusive && frequency == nyquist) ||
           FAIL(err, "%s reaches %g Hz, but a signal sampled at %g Hz ends at %g Hz; go lower",
                what, frequency, signal->rate, nyquist);
}

bool signal_warn_if_filtered(const Signal *signal, const char *what, double frequency) {
    bool too_slow = frequency < signal->highpass;
    bool too_fast = signal->lowpass > 0 && frequency > signal->lowpass;
    if (too_slow || too_fast) {
        WARN("%s measures what is left after bandpass %s %g", what, too_slow ? "--low" : "--high",
             too_slow ? signal->highpass : signal->lowpass);
    }
    return too_slow || too_fast;
}

bool signal_check_held(const Signal *signal, double rows, size_t row_size, const char *remedy,
                       Error *err) {
    return rows * (double)row_size <= MAX_HELD_GB * 1e9 ||
           FAIL(err, "this would hold %.3g s of signal, more than fits in %d GB; %s",
                rows / signal->rate, MAX_HELD_GB, remedy);
}
