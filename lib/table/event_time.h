/* Where a table of events keeps its times. */
#pragma once

#include "table/table.h"

/* "time", as in a recording's events, unless the table has only the "onset" of BIDS. */
static inline const char *event_time_name(const Table *events) {
    return !table_has(events, "time", NULL) && table_has(events, "onset", NULL) ? "onset" : "time";
}
