/* Everything that is reported of one fit. */
#pragma once

#include "qlearn/study.h"

typedef struct {
    size_t stage; /* from 1 */
    Window window;
    size_t scored_count;
    double accuracy;
    double nll_chance;

    bool fitted; /* the rest is NAN without enough trials */
    Parameters parameters;
    double values[MAX_QUANTITIES]; /* in the order of Model.quantities */
    Interval intervals[MAX_QUANTITIES];
    double nll; /* not finite where the model broke down */
    double nlpp;
    double log_evidence;
    double nll_held_out;
} FitEstimate;

/* The counts for a window, and no fit. */
FitEstimate estimate_unfitted(const Model *model, const Trials *trials, size_t stage,
                              Window window);
/* Fits a window, if it is long enough. A subject's windows go through its cutter in order, and each
 * fit is then given to cutter_carry. `mixture` is for log_marginal_likelihood. */
FitEstimate estimate_window(const Study *study, const Trials *trials, size_t stage, Window window,
                            WindowCutter *cutter, Mixture **mixture);

static inline bool estimate_failed(const FitEstimate *estimate) {
    return estimate->fitted && !isfinite(estimate->nll);
}
