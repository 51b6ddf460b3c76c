/* Everything that is reported of one fit. */
#pragma once

#include "learn/choice/fit.h"
#include "qlearn/subjects.h"

typedef struct {
    size_t stage; /* from 1 */
    Window window;
    size_t scored_count;
    double accuracy;

    bool fitted; /* the rest is NAN without enough trials */
    ChoiceFit fit;
    Extremes intervals;
    double log_evidence;
    double nll_held_out;
} FitEstimate;

/* The counts for a window, and no fit. */
FitEstimate estimate_unfitted(const Subject *subject, size_t stage, Window window);
/* Fits a window, if it is long enough. A subject's windows go through its cutter in order.
 * `after`, if given, becomes the fitted learner as it stands at the end of the window. */
FitEstimate estimate_window(const ChoiceSettings *settings, const Subject *subject, size_t stage,
                            Window window, WindowCutter *cutter, ChoiceLearner *after);
