/* Fitting a model to one subject's trials. */
#pragma once

#include "model/likelihood.h"

#define Z_95 1.959963984540054 /* the normal quantile for a 95% interval */

enum { MAX_OTHER_OPTIMA = 2 };

typedef struct {
    Parameters parameters;
    double nll;  /* not finite if the model broke down wherever it was tried */
    double nlpp; /* nll less the log priors of the fitted parameters */
    size_t other_count;
    Parameters others[MAX_OTHER_OPTIMA]; /* the next best local optima, roughly */
    double other_nlpps[MAX_OTHER_OPTIMA];
} ModelFit;

/* Makes ready the kernels that fits of the model need. Refuses a parameter that does nothing. */
CHECKED bool fit_compile(Model *model, Error *err);
/* Whether this many scored trials are worth fitting. */
bool fit_is_possible(const Model *model, size_t scored_count);

/* The global minimum of nlpp. `rivals`, if given, gets an interval for each Quantity, which spans
 * the points seen whose nlpp is within Z_95^2 / 2 of the best. */
ModelFit fit_globally(const Sequence *sequence, Interval *rivals);
/* Widens an interval for each Quantity to hold these points. */
void intervals_extend(const Model *model, const Parameters *points, size_t count,
                      Interval *intervals);

/* Cuts the scored trials of `window` into blocks, and sums the nll of each under a fit to the
 * others. Every trial is learned from throughout. NAN if the blocks leave too little to fit. It
 * changes which trials the sequence scores. */
double fit_held_out(Sequence *sequence, const Trials *trials, Window window, size_t fold_count);
