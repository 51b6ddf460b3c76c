/* What state a rig is in, from its connection and the facts of its recording. */
#pragma once

#include "monitor/rig_facts.h"

/* The faults come last. Where several apply, the first of them is shown. */
typedef enum {
    RIG_WAITING,
    RIG_OK,
    RIG_ENDED,
    RIG_ABSENT,
    RIG_FAILED,
    RIG_SILENT,
    RIG_LATE,
    RIG_LOW_DISK,
    RIG_BAD_TRIAL,
    RIG_BAD_CHANNELS,
    RIG_GAP,
    RIG_IDLE,
} RigState;

typedef enum { LINK_NEVER, LINK_OPEN, LINK_CLOSED, LINK_BROKEN } LinkState;

typedef struct {
    const char *name;
    const char *endpoint;
    const RigRules *rules;
    bool draws;

    LinkState link;
    double since;       /* clock_seconds when the watch, or the latest recording, began */
    uint64_t stream_id; /* of the latest recording */
    Error failure;      /* of a broken link */
    RigFacts facts;

    RigState state;
    char detail[sizeof(Error)]; /* one line on the state; may be empty */
} WatchedRig;

typedef struct {
    size_t count;
    WatchedRig *items;
} Rigs;

/* Brings the state and its detail up to now. */
void rig_judge(WatchedRig *rig);
const char *rig_state_name(RigState state);
bool rig_state_is_fault(RigState state);

/* A figure that the terminal, the web page and the alarm all give. */
typedef struct {
    const char *name;
    double value; /* NAN when it is not known */
} RigFigure;

enum {
    FIGURE_SAMPLE_AGE,
    FIGURE_TRIAL_AGE,
    FIGURE_DELAY,
    FIGURE_GAPS,
    FIGURE_BAD_CHANNELS,
    FIGURE_DISK_FREE,
    FIGURE_TRIALS,
    FIGURE_ACCURACY,
    FIGURE_COUNT,
};

typedef struct {
    RigFigure items[FIGURE_COUNT];
} RigFigures;

RigFigures rig_figures(const WatchedRig *rig);
