/* Gathers events into trials. A trial's row is given out as soon as nothing can change it, and
 * rows come in the order in which their trials began. */
#pragma once

#include "stream/stage.h"

typedef struct {
    const char *start; /* a condition on an event */
    const char *end;   /* the same, or NULL */
    const char *time;  /* the column; NULL for `time` or else `onset` */
    double within;     /* the longest trial, in seconds; NAN for no limit */
    Names formulas;    /* NAME=EXPR */
    Names last;        /* the columns that take the last value instead of the first */
    Names sum;
} TrialRules;

typedef struct TrialBuilder TrialBuilder;

/* `rules` and `stage` must outlive the builder, which writes its rows to the named stream. */
CHECKED TrialBuilder *trial_builder_new(const TrialRules *rules, Stage *stage, const char *stream,
                                        const Table *events, Error *err);
CHECKED bool trial_builder_add(TrialBuilder *builder, const Table *events, Error *err);
CHECKED bool trial_builder_mark(TrialBuilder *builder, Mark mark, Error *err);
/* Writes the unfinished trials, and warns of what looked wrong. */
CHECKED bool trial_builder_finish(TrialBuilder *builder, Error *err);
/* Accepts NULL. */
void trial_builder_free(TrialBuilder *builder);
