/* Puts a table's times on the recording's clock. Rows wait until their offset is known, and
 * signals wait for the first rows, so that a later stage meets a row before its samples. */
#pragma once

#include "stream/stage.h"

typedef struct {
    const char *pulse;   /* the table's column of pulse times; NULL when `offsets` is given */
    const char *events;  /* the recording's table */
    const char *sync;    /* the condition that picks its pulses; NULL for all */
    const char *offsets; /* a table to apply instead of fitting one, or NULL */
    Names times;         /* the columns to convert */
    double tolerance;    /* s */
    bool running;
} AlignRules;

typedef struct Aligner Aligner;

/* `rules` and `stage` must outlive the aligner. The functions after it are a filter's steps. */
Aligner *aligner_new(const AlignRules *rules, Stage *stage);
CHECKED bool aligner_start(Aligner *aligner, Table *table, Error *err);
CHECKED bool aligner_flow(Aligner *aligner, const Table *table, Error *err);
CHECKED bool aligner_end(Aligner *aligner, Error *err);
/* Signals wait until the rows flow, so that no row comes long after its samples. */
bool aligner_withholds(const Aligner *aligner, const Frame *frame);
CHECKED bool aligner_side(Aligner *aligner, const Frame *frame, Error *err);
CHECKED bool aligner_drain(const Aligner *aligner, Error *err);
/* Accepts NULL. */
void aligner_free(Aligner *aligner);
