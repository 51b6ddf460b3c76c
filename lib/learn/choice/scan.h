/* A grid over the learning parameters, with the best beta and stickiness at each point. Its
 * hollows are where a fit starts, and its contours show which other values the data allow. */
#pragma once

#include "learn/choice/policy.h"

enum { MAX_DIMENSIONS = 4, MAX_LEVELS = 64 };
enum { MAX_HOLLOWS = 24, MAX_FLOORS = 8, MAX_STARTS = MAX_HOLLOWS + MAX_FLOORS };

typedef enum { SCAN_COARSE, SCAN_FINE } ScanDetail;

typedef struct {
    Parameter parameter;
    size_t stride;
    size_t level_count;
    double values[MAX_LEVELS];
    double penalties[MAX_LEVELS];
} Dimension;

typedef struct {
    const ChoiceModel *model;
    ScanDetail detail;
    size_t dimension_count;
    Dimension dimensions[MAX_DIMENSIONS];
    size_t point_count;
    PolicyFit
        *fits; /* for each point, with every penalty in the cost, which is then roughly nlpp */
    double lowest;
    double slack; /* how far above the lowest point the best hollow may seem to lie */
} Scan;

/* Released with scan_free. */
void scan_run(Scan *scan, Likelihood *likelihood, ScanDetail detail);
void scan_free(Scan *scan);

/* Lists points to start from, and returns their number, which is at least one. */
size_t scan_starts(const Scan *scan, Parameters starts[MAX_STARTS]);
/* Widens the extremes to hold the part of the grid that costs less than `ceiling`. */
void scan_extend(const Scan *scan, double ceiling, Extremes *extremes);
