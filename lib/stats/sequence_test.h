/* Whether y follows x over one animal's trials: the shift test, allowing for sessions.
 *
 * Shifting cannot tell a relation from two series that both keep time with the sessions. So where
 * there are several, both first lose their mean at each place in the session. That leaves what
 * differs from one session to the next, such as an offset or a slope, and changes in both series at
 * the same boundaries. A t-test of the sessions' own correlations must therefore agree. Neither
 * test would do alone: a trend over all sessions gives them all a correlation of one sign. */
#pragma once

#include "stats/nuisance.h"
#include "stats/shift.h"

typedef enum {
    SEQUENCE_READY,
    SEQUENCE_TOO_SHORT,
    SEQUENCE_X_FLAT,     /* in the middle */
    SEQUENCE_X_SESSIONS, /* x is the same in every session, or constant within each */
} SequenceState;

typedef struct {
    SequenceState state;
    size_t count;
    size_t reach;
    Shifter shifter;
    /* The rest is for several sessions. */
    Nuisance places;
    size_t piece_count; /* sessions, or equal parts of them if they are few */
    size_t *piece_starts;
    double *x_within;
    double *y_rest;
} SequenceTest;

/* `reach` is from shift_reach. */
SequenceTest sequence_test_of(const Design *design, size_t reach);
/* These take a test that is ready, and y as regression_fit leaves it. The first gives the
 * correlations for shift_p, valid until the next call. */
const double *sequence_correlate(SequenceTest *test, const double *y);
/* After that, if the unshifted correlation is defined. `p_sessions` is 0 for one session. */
double sequence_p(SequenceTest *test, const double *y, double *p_sessions);
void sequence_test_free(SequenceTest *test);
