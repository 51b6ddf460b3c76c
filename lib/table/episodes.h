/* Where a learner starts afresh: at the first row of each --by group, and wherever the --reset
 * columns change within a group. */
#pragma once

#include "table/groups.h"

typedef struct {
    Groups groups;
    Groups resets;
    size_t *latest_reset; /* for each group */
    size_t capacity;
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
/* Called once for each row, in order. Refuses to learn across simulated runs by accident. */
CHECKED bool episodes_step(Episodes *episodes, const Table *table, size_t row, EpisodeStep *step,
                           Error *err);
/* How many rows, from `row` on, go on with its episode without a break. A learner may step on the
 * first of them alone. */
size_t episodes_extent(const Episodes *episodes, const Table *table, size_t row);
void episodes_free(Episodes *episodes);
