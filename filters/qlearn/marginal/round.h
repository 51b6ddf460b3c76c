/* One round of importance sampling: points are drawn from each component of a mixture, and weighed
 * by the posterior over the mixture's density. */
#pragma once

#include "model/likelihood.h"
#include "qlearn/marginal/component.h"
#include "qlearn/marginal/marginal.h"
#include "qlearn/marginal/scale.h"

enum { MAX_COMPONENTS = 8 };
/* The first component covers the prior, and is never adapted. The second starts at the fit. */
enum { BROAD, MAIN };

typedef struct {
    double weight;    /* of all its points */
    double log_unit;  /* by which that is the integral, over exp(reference) */
    double effective; /* the number of equal weights that would give its variance */
    double point_count;
} Round;

struct Mixture {
    size_t count;
    Component components[MAX_COMPONENTS];
    Round latest;
};

/* Points from one component, which wait for their likelihoods. */
typedef struct {
    Points places[MAX_TRAITS];
    Points log_priors;
} PendingPoints;

enum { DRAWS_AT_ONCE = VALUE_SETS * LANES / POINTS };

typedef struct {
    Lanes values[MAX_PARAMETERS][VALUE_SETS];
    const Sequence *sequence;
    const float *nodes;
    size_t next_node;
    size_t size;
    size_t fitted[MAX_TRAITS]; /* the parameter of each coordinate */
    IntegrationScale scales[MAX_TRAITS];
    double reference; /* the log likelihood at the fit, from which others are measured */
    Mixture *mixture;

    PendingPoints draws[DRAWS_AT_ONCE];
    size_t draw_count;

    /* Of this round. Its weights are kept in units of exp(log_unit), so that they fit a float. */
    float log_unit;
    float
        heights[MAX_COMPONENTS]; /* points times height, over the main one's, to the power of 2/5 */
    Real squares;                /* the sum of the squared weights */
} Integral;

/* Draws each component's point_count, a power of two from POINTS up, and sets `latest`. */
void run_round(Integral *integral);
