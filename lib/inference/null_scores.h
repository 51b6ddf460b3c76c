/* A cell's t in the data and in each replica of the null hypothesis, for p_corrected. */
#pragma once

#include "stats/replicas.h"
#include "stats/sequence_test.h"

/* Tests of different kinds cannot share replicas. Those of none are corrected by Holm's method. */
typedef enum { NULL_SHIFTS, NULL_SIGNS, NULL_ORDERS, NULL_NONE } NullKind;

typedef struct {
    /* What the family of tests asks for. */
    size_t reach;     /* 0 when it needs no shifts */
    size_t resamples; /* 0 when it needs no signs or orders */

    /* The cell's answer. */
    NullKind kind;
    size_t count;
    double df;
    float *t; /* with room for any kind */

    /* Kept from cell to cell. */
    Replicas replicas;
    NullKind replicas_kind;
    size_t *ids;
    double *x;
} NullScores;

NullScores null_scores_new(size_t reach, size_t resamples);
void null_scores_free(NullScores *scores);

/* `rho` is as for shift_p. A cell that failed a check beside the shift test is not `confirmed`, and
 * can join no cluster, though its shifts still count against the others. */
void null_scores_of_shifts(NullScores *scores, const double *rho, size_t reach, double df,
                           bool confirmed);
/* These are replicas_t under signs and under orders of x, and replicas_welch_t. */
void null_scores_of_signs(NullScores *scores, Members members, const double *values);
void null_scores_of_orders(NullScores *scores, Members members, const double *x,
                           const double *values, double df);
void null_scores_of_sides(NullScores *scores, Members members, const double *is_a,
                          const double *values, double df);

typedef struct {
    double p;
    double rho; /* unshifted, after allowing for sessions */
    const char *status;
} SequenceResult;

/* Runs the test on y, as regression_fit leaves it, and scores its shifts. */
SequenceResult null_scores_test_sequence(NullScores *scores, SequenceTest *test, const double *y);
/* "ok" for a test that is ready. */
const char *sequence_status(SequenceState state);
