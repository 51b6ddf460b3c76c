/* What a program does with the windows that are cut for it. Its own state begins with one of these.
 */
#pragma once

#include "epochs/result_table.h"
#include "epochs/sampler.h"

/* A row whose windows have been read. When windows slide, each is a row of its own. */
typedef struct {
    const Table *rows;
    size_t row;
    const Readings *readings[WINDOW_KINDS];
    size_t first_window; /* of the main readings, that belongs to this row */
} EpochRow;

typedef struct EpochMeasure EpochMeasure;
struct EpochMeasure {
    const char *table; /* its own, without the prefix; NULL to add columns to the trials */
    const char *what;  /* such as "power", for messages */
    bool shares_work;  /* between neighbouring windows, so that they are best read together */
    bool pools_trials; /* it writes nothing until `finish` */

    /* The signal is declared. This may move the windows to whole samples. Optional. */
    void (*adjust)(EpochMeasure *measure, const Signal *signal, WindowSeries *models);
    /* The same, and the sampler knows its windows. This calls sampler_require. */
    bool (*start)(EpochMeasure *measure, Sampler *sampler, Error *err);
    /* Lays out the results, given the columns of the trials. Without a table of its own, this is
     * also called before `start`, to learn the names. */
    bool (*declare)(EpochMeasure *measure, ResultTable *results, const Table *trials, Error *err);
    /* Epochs are read in order of time, and trials written in the order in which they came. */
    Readings *(*read)(EpochMeasure *measure, Sampler *sampler, const EpochWindows *epoch);
    bool (*write)(EpochMeasure *measure, ResultTable *results, const EpochRow *trial, Error *err);
    /* Optional: every trial has been written. */
    bool (*finish)(EpochMeasure *measure, ResultTable *results, Error *err);
    void (*free)(EpochMeasure *measure);

    /* For a measure of a table, instead of a signal: this sees the frames of the other streams, and
     * moves `reached` on once it can `declare`. Nothing that precedes that time is yet to come. */
    bool (*side)(EpochMeasure *measure, Stage *stage, const Frame *frame, Error *err);
    Mark reached;
};

/* What both ways of setting windows share. */
typedef struct {
    const EpochSettings *settings;
    EpochMeasure *measure;
    Sampler sampler;
    ResultTable results;
    size_t main_counts[EPOCH_STATUS_COUNT]; /* of the main readings that have each status */
} Cutter;

static inline Readings *cutter_read(Cutter *cutter, const EpochWindows *epoch) {
    Readings *readings = cutter->measure->read(cutter->measure, &cutter->sampler, epoch);
    for (EpochStatus status = 0; status < EPOCH_STATUS_COUNT; status++) {
        cutter->main_counts[status] += epoch->kind == WINDOW_MAIN && readings->seen >> status & 1;
    }
    return readings;
}

static inline bool cutter_write(Cutter *cutter, const EpochRow *trial, Error *err) {
    return cutter->measure->write(cutter->measure, &cutter->results, trial, err);
}
