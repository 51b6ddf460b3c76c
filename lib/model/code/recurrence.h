/* A model's likelihood as a rule that takes states from one trial to the next. */
#pragma once

#include "model/code/listing.h"

/* A trial adds log_part - log(divisor) to the log likelihood. The divisor lies from 1 to
 * greatest_divisor, so that one logarithm serves the product of many. */
typedef struct {
    Graph graph;
    Nodes starts; /* of each state */
    Nodes nexts;
    Node log_part;
    Node divisor;
    double greatest_divisor;
    Nodes slopes;  /* pairs (w, x): the trial's gradient is the sum of w dx */
    Nodes spreads; /* pairs (w, x): its Fisher information is the sum of w dx dx' */
} Recurrence;

Recurrence recurrence_new(void);
void recurrence_free(Recurrence *recurrence);

/* The same recurrence, without what the likelihood does not need. Its inputs are all that can be
 * worked out from the data alone, and `inputs` makes those from the original's. */
Recurrence recurrence_hoist(const Recurrence *whole, Listing *inputs);
/* With `for_latency`, some steps are done twice so that fewer wait on each other. That pays where
 * there are no derivatives to keep the CPU busy. */
Recurrence recurrence_copy(const Recurrence *original, bool for_latency);
