/* What the frames of one recording have shown so far, in a fixed amount of memory. */
#pragma once

#include "monitor/history.h"
#include "stream/frame.h"
#include "table/expression.h"

enum { RECENT_TRIALS = 20 };

typedef struct {
    const char *accuracy; /* an expression, or NULL */
    double silence;       /* seconds */
    double idle;          /* seconds, or NAN */
} RigRules;

/* Starts as {0}. Its times are clock_seconds, and zero for what has not happened. */
typedef struct {
    const char *signal; /* the first, which is the one watched */
    double last_sample;
    double last_trial;
    double last_gap;
    size_t gap_count;
    double delay; /* seconds from the rig to here, for the latest samples or rows; may be NAN */
    double late_since; /* while the delay is too long */
    DiskSpace disk;
    Names bad_channels;

    size_t trial_count;
    const char *trial_fault; /* what was wrong with the latest trial that had a fault */
    size_t faulty_trial;     /* its number */
    Expression *is_right;
    History outcomes; /* 1 or 0 for each scored trial */
    History accuracy; /* the mean of the RECENT_TRIALS before each */

    Traces traces;
    BandHistories power;
} RigFacts;

/* Rows have been decoded. `draws` also keeps the traces and the power, for the web page. */
CHECKED bool rig_facts_add(RigFacts *facts, const Frame *frame, const RigRules *rules, bool draws,
                           Error *err);
void rig_facts_free(RigFacts *facts);
