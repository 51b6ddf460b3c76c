/* What the user asks of bandpower. */
#pragma once

#include "base/text.h"
#include "dsp/spectral_estimator.h"

/* A number or interval that was not given is NAN. */
typedef struct {
    Names band_texts;
    Interval spectrum;
    double resolution;
    EstimatorMethod method;
    const char *at;
    Interval window;
    const char *baseline;
    Interval baseline_window;
    double every;
    bool per_channel;
    double history;

    /* Worked out by power_settings_complete. A spectrum's frequencies are bands with no names. */
    size_t band_count;
    Interval *bands;
    Names band_names;
} PowerSettings;

/* Checks the options against each other, and fills in what follows from them. */
CHECKED bool power_settings_complete(PowerSettings *settings, Error *err);

bool power_is_spectrum(const PowerSettings *settings);
/* With --at, --every cuts each window into steps. */
bool power_has_lags(const PowerSettings *settings);
size_t power_lag_count(const PowerSettings *settings);
/* Whether the results are a table of their own, as opposed to more columns of the trials. */
bool power_has_own_table(const PowerSettings *settings);

/* `steps` times `step`, as the short decimal that a user would expect where there is one. */
double power_multiple(double steps, double step);
/* A sum of numbers that the user typed, without the noise of binary fractions. */
double power_decimal(double sum);
