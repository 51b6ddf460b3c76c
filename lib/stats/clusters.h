/* Clusters of neighbouring cells whose t passes a threshold with one sign, found in the data and in
 * all its replicas at once (Maris and Oostenveld 2007). */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MOST_SHEET_AXES = 8 };

/* The cells among which clusters form. Neighbours differ by one step along one axis. */
typedef struct {
    size_t axis_count;
    size_t sizes[MOST_SHEET_AXES]; /* the last runs fastest */
} Sheet;

/* Neighbours along the last axis, from `first` up to `end`. */
typedef struct {
    uint32_t first;
    uint32_t end;
    uint32_t parent; /* a run of the same cluster that is no later */
    float mass;      /* the sum of t */
} CellRun;

typedef struct {
    CellRun *items;
    size_t count;
    size_t capacity;
} CellRuns;

/* Starts as {.sheet, .replica_count}. */
typedef struct {
    Sheet sheet;
    size_t replica_count;
    CellRuns *runs; /* of each replica */
    uint32_t *passing;
} ClusterFinder;

size_t sheet_size(const Sheet *sheet);

/* Cells come in order, and may be skipped. `t` has room as replicas_room gives it. */
void cluster_finder_add(ClusterFinder *finder, size_t cell, const float *t, float threshold);
/* After a sheet's last cell: joins one replica's runs. A cluster's first run is then the parent of
 * all its runs, and has its whole mass. Returns the greatest |mass|. */
float cluster_finder_join(ClusterFinder *finder, size_t replica);
/* Makes ready for the next sheet. */
void cluster_finder_clear(ClusterFinder *finder);
void cluster_finder_free(ClusterFinder *finder);
