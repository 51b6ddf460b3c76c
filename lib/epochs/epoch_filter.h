/* The main function of a program that measures windows of a recording. */
#pragma once

#include "epochs/measure.h"

typedef struct {
    Usage usage;
    EpochSettings *settings; /* which its options fill in */
    /* Checks the options, with epoch_settings_complete among the rest. NULL on failure. */
    EpochMeasure *(*setup)(Stage *stage, Error *err);
    bool grouped;      /* offers --by */
    bool reads_tables; /* its measure may have a `side` step */
} EpochFilter;

/* Returns the exit status. */
int epoch_filter_main(const EpochFilter *epoch_filter, int argc, char **argv);
