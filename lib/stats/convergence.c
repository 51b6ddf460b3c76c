#include "stats/convergence.h"

#include "base/memory.h"
#include "stats/ranks.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* Each half of a chain counts as a chain, so that a trend shows as disagreement. */
typedef struct {
    size_t count;
    size_t length;
} Halves;

typedef struct {
    double within;
    double pooled; /* overestimates the variance until the chains have mixed */
} ChainVariances;

/* Takes each half's mean out of `values`. */
static ChainVariances centre_halves(double *values, Halves halves) {
    OWNED double *means = NEW(double, halves.count);
    double squares = 0;
    for (size_t h = 0; h < halves.count; h++) {
        double *half = values + h * halves.length;
        for (size_t i = 0; i < halves.length; i++) {
            means[h] += half[i];
        }
        means[h] /= (double)halves.length;
        for (size_t i = 0; i < halves.length; i++) {
            half[i] -= means[h];
            squares += half[i] * half[i];
        }
    }
    squares /= (double)halves.count;
    return (ChainVariances){.within = squares / (double)(halves.length - 1),
                            .pooled = squares / (double)halves.length +
                                      gsl_stats_variance(means, 1, halves.count)};
}

static double rhat_of(ChainVariances variances) {
    return sqrt(variances.pooled / variances.within);
}

static double autocorrelation(const double *centred, Halves halves, ChainVariances variances,
                              size_t lag) {
    if (lag == 0) {
        return 1;
    }
    double sum = 0;
    for (size_t h = 0; h < halves.count; h++) {
        const double *half = centred + h * halves.length;
        for (size_t i = lag; i < halves.length; i++) {
            sum += half[i] * half[i - lag];
        }
    }
    return 1 - (variances.within - sum / (double)(halves.count * halves.length)) / variances.pooled;
}

/* Geyer's rule: sum pairs of autocorrelations while they are positive, never letting them rise. */
static double effective_size(const double *centred, Halves halves, ChainVariances variances) {
    double total = (double)(halves.count * halves.length);
    double time = -1;
    double ceiling = INFINITY;
    for (size_t lag = 0; lag + 1 < halves.length; lag += 2) {
        double pair = autocorrelation(centred, halves, variances, lag) +
                      autocorrelation(centred, halves, variances, lag + 1);
        if (!(pair > 0)) {
            break;
        }
        ceiling = fmin(ceiling, pair);
        time += 2 * ceiling;
    }
    return variances.pooled > 0 ? total / fmax(time, 1 / log10(total)) : NAN;
}

static void normalise_ranks(double *ranks, size_t total) {
    for (size_t i = 0; i < total; i++) {
        ranks[i] = gsl_cdf_ugaussian_Pinv((ranks[i] - 0.375) / ((double)total + 0.25));
    }
}

static double quantile_ess(const double *ranks, Halves halves, double share) {
    size_t total = halves.count * halves.length;
    OWNED double *below = NEW(double, total);
    for (size_t i = 0; i < total; i++) {
        below[i] = ranks[i] <= share * (double)total;
    }
    return effective_size(below, halves, centre_halves(below, halves));
}

static double folded_rhat(const double *draws, Halves halves) {
    size_t total = halves.count * halves.length;
    OWNED double *distances = memcpy(NEW(double, total), draws, total * sizeof *draws);
    double median = gsl_stats_median(distances, 1, total);
    for (size_t i = 0; i < total; i++) {
        distances[i] = fabs(draws[i] - median);
    }
    ranks_assign(distances, total, distances);
    normalise_ranks(distances, total);
    return rhat_of(centre_halves(distances, halves));
}

Convergence convergence_of(const double *draws, size_t chain_count, size_t length) {
    Halves halves = {2 * chain_count, length / 2};
    size_t total = chain_count * length;
    OWNED double *ranks = NEW(double, total);
    ranks_assign(draws, total, ranks);
    double tail = fmin(quantile_ess(ranks, halves, 0.05), quantile_ess(ranks, halves, 0.95));
    normalise_ranks(ranks, total);
    ChainVariances variances = centre_halves(ranks, halves);
    return (Convergence){.rhat = fmax(rhat_of(variances), folded_rhat(draws, halves)),
                         .ess_bulk = effective_size(ranks, halves, variances),
                         .ess_tail = tail};
}

double convergence_split_rhat(const double *draws, size_t chain_count, size_t length) {
    size_t total = chain_count * length;
    OWNED double *values = memcpy(NEW(double, total), draws, total * sizeof *draws);
    return rhat_of(centre_halves(values, (Halves){2 * chain_count, length / 2}));
}
