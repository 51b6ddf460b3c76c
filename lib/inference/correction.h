/* p_corrected and the clusters, over all the tests of one --by group. */
#pragma once

#include "inference/grid.h"
#include "inference/null_scores.h"
#include "stats/family.h"

typedef struct {
    size_t test;
    double mass;
    double p;
    size_t cell_count;
    size_t first[MOST_SHEET_AXES]; /* its extent along each axis of the grid */
    size_t last[MOST_SHEET_AXES];
} Cluster;

/* Starts as {.grid, .method, .test_count}. */
typedef struct {
    const CellGrid *grid;
    CorrectionMethod method;
    size_t test_count;
    Family families[NULL_NONE];
    uint8_t *kinds;    /* the NullKind of each cell of each test */
    Cluster *clusters; /* once finished, from the least p up */
    size_t cluster_count;
} Correction;

/* The columns of the result, from the group's first row: a block of the grid for each test. */
typedef struct {
    const double *p;
    double *p_corrected;
    float *cluster; /* NULL without clusters */
} CorrectedColumns;

bool correction_has_clusters(const CellGrid *grid, CorrectionMethod method);
/* Is told of every cell of every test, in order. */
void correction_add(Correction *correction, size_t test, size_t cell, const NullScores *scores);
void correction_finish(Correction *correction, CorrectedColumns columns);
void correction_free(Correction *correction);
