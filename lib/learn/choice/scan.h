/* Starting points for a fit: the hollows of a grid over the learning parameters, with the best
 * beta and stickiness at each point. */
#pragma once

#include "learn/choice/likelihood.h"

enum { MAX_HOLLOWS = 24, MAX_FLOORS = 8, MAX_STARTS = MAX_HOLLOWS + MAX_FLOORS };

typedef enum { SCAN_COARSE, SCAN_FINE } ScanDetail;

typedef struct {
    Parameters parameters;
    double cost; /* roughly its nlpp */
} Start;

/* Lists the starts, and returns their number, which is at least one. */
size_t scan_for_starts(Likelihood *likelihood, ScanDetail detail, Start starts[MAX_STARTS]);
