/* correlate --running: reports on each group from its rows so far. */
#pragma once

#include "inference/analysis.h"

typedef struct {
    size_t computed; /* the rows at the latest report that was worked out */
    Table rows;      /* of that one, once the group is long enough to repeat it */
} LatestReport;

/* Starts as {.analysis, .stage, .every}. */
typedef struct {
    Analysis *analysis;
    Stage *stage;
    size_t every; /* 0 thins the reports out as a group grows */
    LatestReport *latest;
    size_t count;
    size_t capacity;
} RunningReports;

/* Follows each row that is added to a group. */
CHECKED bool running_step(RunningReports *running, size_t group, Error *err);
/* Makes sure that each group's last report has all its rows. */
CHECKED bool running_finish(RunningReports *running, Error *err);
void running_free(RunningReports *running);
