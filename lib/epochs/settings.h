/* Which windows the user asks for. These mean the same in every program that cuts them. */
#pragma once

#include "cli/option.h"

/* A number or interval that was not given is NAN, or zero where the program has no such option. */
typedef struct {
    const char *at;
    Interval window;
    double every;
    double width;
    const char *baseline;
    Interval baseline_window;
    double history;
    bool keep_signal;
} EpochSettings;

/* Rows for a program's table of options. */
#define EPOCH_WINDOW_OPTIONS(settings)                                                             \
    {"at", "COL", "measure at the time in this column, for each row", .text = &(settings).at},     \
        {"window", "A,B", "measure from A to B seconds after each time; with --every alone, 0,S",  \
         .interval = &(settings).window},                                                          \
        {"every", "S",                                                                             \
         "measure at each multiple of S seconds; with --at, in steps across the window",           \
         .number = &(settings).every, .positive = true},                                           \
    {                                                                                              \
        "width", "S", "with --at and --every, measure over S seconds around each step",            \
            .number = &(settings).width, .positive = true                                          \
    }
#define EPOCH_BASELINE_OPTIONS(settings)                                                           \
    {"baseline-window", "A,B", "compare with a baseline from A to B seconds after each time",      \
     .interval = &(settings).baseline_window},                                                     \
    {                                                                                              \
        "baseline", "COL", "take the baseline's time from this column instead",                    \
            .text = &(settings).baseline                                                           \
    }
#define EPOCH_STREAM_OPTIONS(settings)                                                             \
    {"history",                                                                                    \
     "S",                                                                                          \
     "the seconds of signal to keep for rows that come after their samples",                       \
     .initial = "30",                                                                              \
     .number = &(settings).history,                                                                \
     .min = 0,                                                                                     \
     .max = 86400},                                                                                \
    {                                                                                              \
        "keep-signal", NULL, "pass the signal on as well", .flag = &(settings).keep_signal         \
    }

/* Checks the options against each other, and fills in what follows from them. */
CHECKED bool epoch_settings_complete(EpochSettings *settings, Error *err);

/* With --at, --every cuts each window into steps. */
bool epoch_has_lags(const EpochSettings *settings);
size_t epoch_lag_count(const EpochSettings *settings);
/* The middle of a step. */
double epoch_lag(const EpochSettings *settings, size_t step);

/* How many whole steps fit in an interval. */
double steps_within(Interval interval, double step);
/* `steps` times `step`, as the short decimal that a user would expect where there is one. */
double decimal_multiple(double steps, double step);
/* A sum of numbers that the user typed, without the noise of binary fractions. */
double decimal_sum(double sum);
