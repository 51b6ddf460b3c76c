/* Which columns hold times, as far as their names tell. */
#pragma once

#include "table/table.h"

typedef enum {
    TIME_NONE,
    TIME_OF_ROW,      /* time, onset */
    TIME_OF_EVENT,    /* cue_time, reward_onset; but not a duration such as reaction_time */
    TIME_OF_SAMPLE,   /* t, seconds, time_ms: in a table of samples, and in any unit */
    TIME_OF_COMPUTER, /* timestamp, datetime: likewise, but read from a clock that jitters */
} TimeKind;

TimeKind time_kind(const char *name);
/* Whether it is a moment in seconds on a recording's clock. */
bool column_holds_times(const char *name);
/* Where a table of events keeps its times: "time", unless it has only the "onset" of BIDS. */
const char *event_time_name(const Table *events);
