/* The pairs of channels or groups to measure, each as the pairs of tracks that it is the mean of.
 */
#pragma once

#include "coupling/settings.h"

enum { MAX_LINKS = 100000 };

typedef struct {
    uint32_t a;
    uint32_t b;
    uint32_t pair;
} Link;

/* Starts as {0}. */
typedef struct {
    Outputs outputs;
    size_t count;
    size_t capacity;
    Cell *labels;
    size_t *sizes; /* how many links each has */
    size_t link_count;
    size_t link_capacity;
    Link *links; /* in the order of their pairs */
} Pairs;

/* For itc each channel or group is paired with itself, as it is for pac unless pairs are named. */
CHECKED bool pairs_init(Pairs *pairs, const CouplingSettings *settings, const Signal *signal,
                        Error *err);
void pairs_free(Pairs *pairs);
