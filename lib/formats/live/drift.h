/* Follows a computer's time stamps for samples as they come, and relates them to time counted in
 * samples at the nominal rate, from which they drift. */
#pragma once

#include "formats/stamps.h"

/* Starts as {0}, with the rate given. */
typedef struct {
    double rate;  /* nominal, in Hz */
    size_t count; /* of stamps on this clock */
    double latest;
    double roughness; /* the furthest that a step within a stretch has been from the period */

    double origin; /* counted time, of the stretch's first sample */
    size_t rows;   /* in the stretch */
    double lead;   /* counted time less stamp, smoothed */
    double trend;  /* its change in a period */
} Drift;

/* What comes before the first of these stamps. With two, it is even if the second is on time. */
StampStep drift_step(const Drift *drift, const double *stamps, size_t count);
/* Takes the next sample's stamp. After a step that is not even, `origin` is the sample's time. */
void drift_add(Drift *drift, const double *stamps, size_t count);
/* The counted time of a moment on the stamps' clock. */
double drift_place(const Drift *drift, double stamp);
