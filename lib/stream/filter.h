/* The loop that drives every filter. It reads frames, hands the filter its signal and its table,
 * passes every other stream on undecoded, and owns errors, flushing and closing. */
#pragma once

#include "stream/stage.h"

/* Giving `start` makes the program a signal filter, with -s. */
typedef struct {
    /* `in` stays valid to the end. `out` is a copy for the step to alter, and stays valid too; the
     * loop declares it under the same name, unless the filter `consumes` its signal. */
    bool (*start)(Stage *stage, const Signal *in, Signal *out, Error *err);
    /* The block's bad spans include any held values. */
    bool (*flow)(Stage *stage, const Block *block, Error *err);
    /* Optional: the stretch is over, at a gap or at the signal's end. The step writes what it still
     * holds and forgets its state; the loop then passes the gap on. */
    bool (*finish_stretch)(Stage *stage, Error *err);
    bool consumes;
    /* Optional: whether a neural output is made from this auxiliary channel, so that held values
     * must be looked for in it too. It is asked after `start`. */
    bool (*draws_on)(size_t channel);
} SignalSteps;

/* Giving `start` makes the program a table filter, with -t, --where and --prefix. Every step gets
 * the same Table, so column indices hold, and so do the columns that `start` adds. */
typedef struct {
    /* The table has its columns and no rows. Patterns in the options that are lists of COLS have
     * just been expanded, so those lists may be longer than they were in `setup`. */
    bool (*start)(Stage *stage, Table *table, Error *err);
    /* The table has the next batch of rows, with the added columns missing. */
    bool (*flow)(Stage *stage, Table *table, Error *err);
    /* Optional: a progress mark, and the end of the table. */
    bool (*mark)(Stage *stage, Mark mark, Error *err);
    bool (*end)(Stage *stage, Error *err);
    /* Optional: takes a gap in a table that is not held, in place of the loop's passing it on. */
    bool (*gap)(Stage *stage, const char *reason, Error *err);
    const char *initial; /* the default of -t, where that is not "trials" */
    bool grouped;        /* offers --by */
    bool blocks; /* takes a table with axes as it is (table/axes.h), not as the long table */
} TableSteps;

/* What the loop does with a filter's signal and table. With none of these, the rows pass through
 * `flow` batch by batch and are then written on. */
typedef struct {
    bool holds_table;    /* it reaches `drain` whole, as it does when there is no `flow` step */
    bool consumes_table; /* the loop writes none of its rows or marks; the steps may */
    bool reads_table;    /* the steps alter no row, so without --where it is passed on as it came */
    bool keeps_signal;   /* the input signal is passed on as it came */
    bool holds_signal;   /* the steps hold samples back past gaps, so they write the gaps too */
} Modes;

typedef struct {
    Usage usage;
    const char *main; /* the table it adds as its main output; NULL for the stream it works on */
    /* Optional: checks the options against each other, before any input is read. */
    bool (*setup)(Stage *stage, Error *err);
    /* Optional: the modes that the options call for. It is asked once, after `setup`. */
    Modes (*modes)(const Stage *stage);
    SignalSteps signal;
    TableSteps table;
    /* Optional: sees each frame of the other streams before it is passed on. To decode a ROWS
     * frame, call inlet_rows on stage->inlet. With this step, `drain` waits for the whole input. */
    bool (*side)(Stage *stage, const Frame *frame, Error *err);
    /* Optional: whether the side step has kept that frame, so that the loop must not pass it on. */
    bool (*withholds)(const Frame *frame);
    /* Optional: its signal and its table have ended. `table` has all the rows if they were held,
     * and may then still be given columns. */
    bool (*drain)(Stage *stage, Table *table, Error *err);
} Filter;

/* Returns the exit status. */
int filter_main(const Filter *filter, int argc, char **argv);
