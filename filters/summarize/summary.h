/* The table `summary`: statistics of columns by group and bin, gathered as the rows flow past. */
#pragma once

#include "stream/stage.h"
#include "summarize/block_tally.h"
#include "summarize/tally.h"

typedef struct {
    Names y;
    const char *bin;
    double width;
    double origin;
    Names unit;
    Names accumulate;
    Names statistics;
    bool is_long;
} SummarySettings;

typedef struct {
    const SummarySettings *settings;
    Statistic *statistics;
    size_t *y_columns;
    size_t bin_column;
    Names keys; /* the --by columns, and then the binned one */
    bool on_blocks;
    bool sem_of_trials; /* parts of a trial are pooled, and are not independent */

    /* From rows. */
    Table expanded;    /* a piece of the long table, where the input has axes */
    Tally tally;       /* by keys, and also by unit where there are units */
    Tally of_trial;    /* for that SEM: the values of one trial, */
    Tally trial_means; /* and the means of all so far */
    Groups runs;       /* within which values are accumulated */
    double *totals;
    size_t totals_capacity;

    /* From blocks. */
    BlockTally blocks; /* likewise */
    Table unit_means;  /* of one unit */
    BlockTally of_units;

    Table result;
    size_t unnamed_count; /* blanks in the columns of --unit */
} Summary;

static inline bool summary_wants(const Summary *summary, Statistic statistic) {
    bool wanted = false;
    for (size_t i = 0; i < summary->settings->statistics.count; i++) {
        wanted |= summary->statistics[i] == statistic;
    }
    return wanted;
}

/* Checks what can be checked without the table. */
CHECKED bool summary_init(Summary *summary, const SummarySettings *settings, Error *err);
CHECKED bool summary_start(Summary *summary, const Table *table, const Names *by, Error *err);
CHECKED bool summary_add(Summary *summary, const Table *table, Error *err);
/* Writes the result as the table `name`. */
CHECKED bool summary_write(Summary *summary, Stage *stage, const char *name, Error *err);
void summary_free(Summary *summary);
