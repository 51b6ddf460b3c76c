/* The table `contrasts`: a row for each group and y. */
#pragma once

#include "contrast/levels.h"
#include "inference/inference.h"
#include "inference/records.h"
#include "stats/comparison.h"

/* y is compared between two levels, or else with other columns, or else with mu. */
typedef struct {
    Names y;
    const char *between;
    Names levels;
    Names against; /* one for each y, or one for all */
    double mu;
    bool interleaved;
    TestChoice choice;
    Inference inference;
} ContrastSettings;

typedef struct {
    const ContrastSettings *settings;
    Collection collection;
    Levels levels;
    size_t first_y; /* places in a record */
    size_t first_against;
    Table result;
} Contrasts;

CHECKED bool contrasts_init(Contrasts *contrasts, const ContrastSettings *settings,
                            const Table *table, const Names *by, Error *err);
CHECKED bool contrasts_collect(Contrasts *contrasts, const Table *table, Error *err);
/* Adds the group's rows to the result. */
void contrasts_add_group(Contrasts *contrasts, size_t group);
void contrasts_free(Contrasts *contrasts);
