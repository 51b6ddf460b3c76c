/* What the signal filters ask of a signal's channels. */
#pragma once

#include "base/error.h"
#include "dsp/transform.h"
#include "stream/signal.h"

/* The most that a filter may hold of a signal. */
#define MAX_HELD_GB 4

Layout signal_layout(const Signal *signal);

/* Fails when no channel is neural. */
CHECKED bool signal_require_neural(const Signal *signal, Error *err);
/* The unit of the neural channels. Fails when there are none, or their units differ. */
CHECKED const char *signal_neural_unit(const Signal *signal, Error *err);

/* With an error that lists the known channels. */
CHECKED bool signal_find_channel(const Signal *signal, const char *name, size_t *channel,
                                 Error *err);

/* Refuses a frequency above half the rate, or at it unless `inclusive`. `what` names its origin. */
CHECKED bool signal_check_frequency(const Signal *signal, const char *what, double frequency,
                                    bool inclusive, Error *err);
/* Warns when an earlier bandpass has removed this frequency, and says whether it did. */
bool signal_warn_if_filtered(const Signal *signal, const char *what, double frequency);
/* Refuses to hold `rows` of `row_size` bytes when that passes MAX_HELD_GB. */
CHECKED bool signal_check_held(const Signal *signal, double rows, size_t row_size,
                               const char *remedy, Error *err);
