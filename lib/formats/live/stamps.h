/* Follows a computer's time stamps for samples as they come: finds losses, and relates the stamps
 * to time counted in samples at the nominal rate, from which they drift. */
#pragma once

#include <stddef.h>

typedef enum { STAMP_FOLLOWS, STAMP_AFTER_LOSS, STAMP_ON_NEW_CLOCK } StampKind;

/* Starts as {0}, with the period given. */
typedef struct {
    double period; /* seconds */
    size_t count;  /* on this clock */
    double latest;
    double roughness; /* the furthest that a step within a stretch has been from the period */

    double origin; /* counted time, of the stretch's first sample */
    size_t rows;   /* in the stretch */
    double lead;   /* counted time less stamp, smoothed */
    double trend;  /* its change in a period */
} Stamps;

/* Takes the next sample's stamp. Unless that follows, `origin` is the sample's time. */
StampKind stamps_add(Stamps *stamps, double stamp);
/* The counted time of a moment on the stamps' clock. */
double stamps_place(const Stamps *stamps, double stamp);
