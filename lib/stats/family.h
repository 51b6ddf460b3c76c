/* Correction for many tests, by comparing each with the greatest statistic in each replica.
 *
 * The tests lie in sheets, such as a channel's map. A peak is a cluster's mass, or without clusters
 * a cell's t. The strongest sheet's peaks are compared with the greatest of all sheets, the next
 * one's with the greatest of the rest, and so on (Westfall and Young's step-down), so that a strong
 * effect does not hide a weaker one elsewhere. */
#pragma once

#include "stats/clusters.h"

#include <stdbool.h>

typedef struct {
    size_t sheet;
    double statistic; /* with its sign */
    double p;
} Peak;

typedef struct {
    bool clustered;
    size_t replica_count; /* the data are replica 0 */
    size_t divisor;       /* p is the number of replicas that attain a peak, over this */
    size_t cell_count;
    size_t sheet_cells;
    ClusterFinder finder;
    size_t open_sheet;
    float *greatest; /* for each sheet, in each replica */
    Peak *peaks;     /* in order of sheet */
    size_t peak_count;
    size_t peak_capacity;
    uint32_t *peak_of_cell; /* from 1; 0 for none */
} Family;

/* `cell_count` is a whole number of sheets. */
Family family_of(size_t cell_count, Sheet sheet, bool clustered, size_t replica_count,
                 size_t divisor);
/* Cells come in order, and may be skipped. `t` is as for cluster_finder_add. */
void family_add(Family *family, size_t cell, const float *t, float threshold);
/* Gives each peak its p. */
void family_finish(Family *family);
void family_free(Family *family);
