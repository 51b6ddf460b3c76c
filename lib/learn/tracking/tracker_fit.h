/* Fits a tracker to a subject's own predictions, taken as the tracker's plus normal noise. */
#pragma once

#include "learn/tracking/tracker.h"

enum { MAX_FITTED_PARAMETERS = 9 };

/* One subject's trials, in order. */
typedef struct {
    size_t count;
    const double *inputs[INPUT_COUNT];
    const bool *fresh;       /* the trial begins an episode, as the first does */
    bool starts_from_report; /* so the report that an episode starts from is not scored */
} Reporter;

typedef struct {
    size_t scored;     /* trials */
    size_t free_count; /* fitted parameters, with sigma */
    double sigma;      /* of the noise; NAN when the trials are no more than the parameters */
    double nll;        /* NAN then too, and when sigma is 0 */
} TrackerFit;

/* `values` gets every parameter, whether fitted or held. */
TrackerFit tracker_fit(const Tracker *tracker, const TrackerParameter *parameters,
                       const Reporter *subject, double *values);
