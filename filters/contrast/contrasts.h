/* The table `contrasts`: a row for each group and y, with a block of cells if there are axes. */
#pragma once

#include "contrast/levels.h"
#include "contrast/sides.h"
#include "inference/analysis.h"

/* y is compared between two levels, or else with other columns, or else with mu. */
typedef struct {
    Names y;
    const char *between;
    Names levels;
    Names against; /* one for each y, or one for all */
    double mu;
    bool interleaved;
    TestFamily family;
    bool equal_variance;
    Inference inference;
} ContrastSettings;

typedef struct {
    const ContrastSettings *settings;
    Analysis analysis;
    Levels levels;
    Observations observations;
    Sides sides;
    Comparer of_rows;
    Comparer of_units;
    SequenceTest sequence; /* for --interleaved, made whenever the observations change */
    double *y;
} Contrasts;

CHECKED bool contrasts_init(Contrasts *contrasts, const ContrastSettings *settings,
                            const Table *table, const Names *by, Error *err);
CHECKED bool contrasts_collect(Contrasts *contrasts, const Table *table, Error *err);
void contrasts_free(Contrasts *contrasts);
