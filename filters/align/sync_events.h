/* The sync pulses among a recording's events, for each of its clocks. */
#pragma once

#include "align/pulses.h"
#include "base/dictionary.h"
#include "columns/side_table.h"
#include "table/expression.h"

typedef struct {
    Cell clock;
    Pulses pulses;
    double horizon; /* no pulse still to come is earlier */
} SyncClock;

/* Starts as {.events.name = TABLE, .condition = EXPR}. */
typedef struct {
    SideTable events;
    const char *condition;
    Expression *expression;
    Dictionary numbers; /* of the clocks */
    size_t clock_count;
    SyncClock *clocks;
    size_t capacity;
    bool disordered; /* a pulse came after a later one */
} SyncEvents;

/* Takes a frame that the events own. When they end, each clock's pulses are sorted. */
CHECKED bool sync_events_take(SyncEvents *sync, const Stage *stage, const Frame *frame, Error *err);
/* NULL for a clock without pulses. */
SyncClock *sync_events_clock(const SyncEvents *sync, Cell clock);
void sync_events_free(SyncEvents *sync);
