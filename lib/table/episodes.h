/* Where a learner starts afresh: at the first row of each --by group, and wherever the --reset
 * columns change within a group. */
#pragma once

#include "table/groups.h"
#include "table/identities.h"

/* Whether a --reset column only marks first trials, as 1,0,0,1,0,0 and 1,,,2,,, do. */
typedef struct {
    bool is_ruled_out;
    size_t marks; /* how often it has had a value for a single row */
} FlagWatch;

typedef struct {
    Groups groups;
    Groups resets;
    size_t *latest_reset; /* for each group */
    size_t capacity;
    FlagWatch *flags; /* for each --reset column */
    Identities identities;
    bool guards_runs; /* neither --by nor --reset was given, and there is a column `run` */
    size_t run_column;
    Cell first_run;
} Episodes;

typedef struct {
    size_t group;
    bool fresh;
} EpisodeStep;

CHECKED bool episodes_init(Episodes *episodes, const Table *table, const Names *by,
                           const Names *reset, Error *err);
/* Lets these columns change within a group, even if they are named like subjects. */
void episodes_account_for(Episodes *episodes, const Groups *groups);
/* Called once for each row, in order. Refuses to learn across subjects or simulated runs by
 * accident, and a --reset column that would start each block twice. */
CHECKED bool episodes_step(Episodes *episodes, const Table *table, size_t row, EpisodeStep *step,
                           Error *err);
/* How many rows, from `row` on, go on with its episode without a break. A learner may step on the
 * first of them alone. */
size_t episodes_extent(const Episodes *episodes, const Table *table, size_t row);
void episodes_free(Episodes *episodes);
