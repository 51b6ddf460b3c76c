#include "epochs/settings.h"

#include <math.h>

enum { MAX_LAGS = 100000 };

double steps_within(Interval interval, double step) {
    return floor((interval.to - interval.from) / step + 1e-9);
}

double decimal_multiple(double steps, double step) {
    double millionths = round(step * 1e6);
    return millionths / 1e6 == step ? steps * millionths / 1e6 : steps * step;
}

double decimal_sum(double sum) {
    return fabs(sum) < 1e6 ? round(sum * 1e9) / 1e9 + 0.0 : sum;
}

bool epoch_has_lags(const EpochSettings *settings) {
    return settings->at && settings->every > 0;
}

size_t epoch_lag_count(const EpochSettings *settings) {
    return epoch_has_lags(settings) ? (size_t)steps_within(settings->window, settings->every) : 1;
}

double epoch_lag(const EpochSettings *settings, size_t step) {
    return decimal_sum(settings->window.from + ((double)step + 0.5) * settings->every);
}

static bool complete_baseline(EpochSettings *settings, Error *err) {
    bool has_window = settings->baseline_window.from < settings->baseline_window.to;
    if (settings->baseline && !has_window) {
        return FAIL_USAGE(err, "--baseline needs --baseline-window A,B, in seconds from that time");
    }
    if (has_window && !settings->at) {
        return FAIL_USAGE(err, "a baseline belongs to a row of a table; add --at");
    }
    if (has_window && !settings->baseline) {
        settings->baseline = settings->at;
    }
    return true;
}

bool epoch_settings_complete(EpochSettings *settings, Error *err) {
    if (!settings->at && isnan(settings->every)) {
        return FAIL_USAGE(err, "say when to measure: --at COL for each row, or --every S");
    }
    if (isnan(settings->window.from)) {
        if (settings->at) {
            return FAIL_USAGE(err, "--at needs --window A,B, in seconds from that time");
        }
        settings->window = (Interval){0, settings->every};
    }
    if (settings->width > 0 && !epoch_has_lags(settings)) {
        return FAIL_USAGE(err, "--width needs both --at and --every; otherwise give --window");
    }
    double lags = epoch_has_lags(settings) ? steps_within(settings->window, settings->every) : 1;
    if (!(lags >= 1 && lags <= MAX_LAGS)) {
        return FAIL_USAGE(err, "with --at, --every must fit into --window from 1 to %d times",
                          MAX_LAGS);
    }
    return complete_baseline(settings, err);
}
