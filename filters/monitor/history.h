/* The latest values of what the web page draws. Each structure starts as {0}. */
#pragma once

#include "base/scalar.h"
#include "stream/signal.h"
#include "table/table.h"

enum { HISTORY_LENGTH = 400, MAX_TRACES = 6, MAX_BANDS = 6 };

typedef struct {
    size_t total; /* ever added */
    float values[HISTORY_LENGTH];
} History;

void history_add(History *history, double value);
size_t history_count(const History *history);
/* From 0 for the oldest. */
double history_at(const History *history, size_t index);
/* NAN for an empty history. */
double history_recent_mean(const History *history, size_t count);

typedef struct {
    const char *name;
    size_t channel;
    Interval step; /* the range of the step under way */
    History low;
    History high;
} Trace;

/* The first neural channels, as their least and greatest value in each step of time. */
typedef struct {
    size_t count;
    Trace items[MAX_TRACES];
    double step_seconds;
    size_t filled; /* samples in the step under way */
} Traces;

void traces_add(Traces *traces, const Signal *signal, const Block *block);

/* The columns NAME_power of a table, in decibels, at most four times a second. */
typedef struct {
    size_t count;
    const char *names[MAX_BANDS];
    size_t columns[MAX_BANDS];
    History bands[MAX_BANDS];
    History times; /* from the first */
    double first_time;
    double last_time;
} BandHistories;

void band_histories_add(BandHistories *power, const Table *table);
