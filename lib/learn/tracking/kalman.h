/* The Kalman filter of a random walk, and three trackers built on it. */
#pragma once

#include "learn/tracking/saturate.h"
#include "learn/tracking/tracker.h"

typedef struct {
    double value;
    double uncertainty; /* the variance of the value's error */
} Kalman;

/* Returns the gain, which is 0 when all three variances are. */
VECTOR_INLINE double kalman_learn(Kalman *kalman, double reward, double volatility,
                                  double stochasticity) {
    double prior = kalman->uncertainty + saturate(volatility, 0, GREATEST_VARIANCE);
    double noise = saturate(stochasticity, LEAST_VARIANCE, GREATEST_VARIANCE);
    double gain = prior / (prior + noise);
    kalman->value += gain * prediction_error(reward, kalman->value);
    kalman->uncertainty = gain * noise;
    return gain;
}

/* The parameters of each tracker. Only the one that is told the variances has the second, by which
 * it multiplies the volatility. */
enum { KALMAN_FIRST_UNCERTAINTY, KALMAN_VOLATILITY_SCALE, KALMAN_PARAMETER_COUNT };
/* Its details. Only those that estimate the variances have the last two. */
enum { KALMAN_UNCERTAINTY, KALMAN_VOLATILITY, KALMAN_STOCHASTICITY, KALMAN_DETAIL_COUNT };

enum { MAX_PARTICLES = 100000 };

/* Is told both variances at every trial. */
Tracker kalman_tracker(const double *parameters);
/* Estimates constant variances by autocovariance least squares. */
Tracker als_tracker(const double *parameters);
/* Is told both variances at the start of an episode, and follows them with a particle filter. */
Tracker particles_tracker(const double *parameters, size_t count, uint64_t seed);
