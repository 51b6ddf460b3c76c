#include "evidence/selection.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_psi.h>
#include <math.h>

typedef struct {
    const double *log_evidences;
    size_t subject_count;
    size_t model_count;
} Evidences;

/* Shares each subject among the models, given their log weights, and adds the shares to `counts`.
 * Returns the sum over subjects of the log of their weighted evidence. */
static double attribute(const Evidences *evidences, const double *log_weights, double *counts) {
    double total = 0;
    for (size_t s = 0; s < evidences->subject_count; s++) {
        const double *row = evidences->log_evidences + s * evidences->model_count;
        double shares[MAX_MODELS];
        double most = -INFINITY;
        double sum = 0;
        for (size_t m = 0; m < evidences->model_count; m++) {
            most = fmax(most, row[m] + log_weights[m]);
        }
        for (size_t m = 0; m < evidences->model_count; m++) {
            shares[m] = exp(row[m] + log_weights[m] - most);
            sum += shares[m];
        }
        for (size_t m = 0; m < evidences->model_count; m++) {
            counts[m] += shares[m] / sum;
        }
        total += most + log(sum);
    }
    return total;
}

/* Variational Bayes. Gives the Dirichlet posterior's counts, and returns the free energy. */
static double fit_dirichlet(const Evidences *evidences, double *counts) {
    enum { MOST_ROUNDS = 100000 };
    const double tolerance = 1e-8;
    size_t size = evidences->model_count;
    double total = (double)(evidences->subject_count + size);
    for (size_t m = 0; m < size; m++) {
        counts[m] = total / (double)size;
    }
    double energy = 0;
    double change = INFINITY;
    for (size_t round = 0; round < MOST_ROUNDS && change > tolerance; round++) {
        double log_weights[MAX_MODELS];
        double attributed[MAX_MODELS] = {0};
        energy = gsl_sf_lngamma((double)size) - gsl_sf_lngamma(total);
        for (size_t m = 0; m < size; m++) {
            log_weights[m] = gsl_sf_psi(counts[m]) - gsl_sf_psi(total);
            energy += gsl_sf_lngamma(counts[m]) - (counts[m] - 1) * log_weights[m];
        }
        energy += attribute(evidences, log_weights, attributed);
        change = 0;
        for (size_t m = 0; m < size; m++) {
            change = fmax(change, fabs(1 + attributed[m] - counts[m]));
            counts[m] = 1 + attributed[m];
        }
    }
    return energy;
}

static double log_evidence_if_equal(const Evidences *evidences) {
    double log_weights[MAX_MODELS] = {0};
    double unused[MAX_MODELS] = {0};
    for (size_t m = 0; m < evidences->model_count; m++) {
        log_weights[m] = -log((double)evidences->model_count);
    }
    return attribute(evidences, log_weights, unused);
}

/* A Dirichlet is a set of gamma variables over their sum, so this is the chance that one gamma is
 * the largest. The trapezium rule over its logarithm is exact to many places. */
static double exceedance(const double *counts, size_t size, size_t model) {
    enum { STEPS = 400 };
    double shape = counts[model];
    double first = log(shape) - 7 / sqrt(shape) - 20 / shape;
    double step = (log(shape + 8 * sqrt(shape) + 30) - first) / STEPS;
    double sum = 0;
    for (int i = 0; i <= STEPS; i++) {
        double log_x = first + i * step;
        double x = exp(log_x);
        double term = exp(shape * log_x - x - gsl_sf_lngamma(shape));
        for (size_t m = 0; m < size && term > 0; m++) {
            term *= m == model ? 1 : gsl_cdf_gamma_P(x, counts[m], 1);
        }
        sum += term;
    }
    return fmin(sum * step, 1);
}

ModelSelection select_models(const double *log_evidences, size_t subject_count,
                             size_t model_count) {
    const Evidences evidences = {log_evidences, subject_count, model_count};
    double counts[MAX_MODELS];
    double gain = fit_dirichlet(&evidences, counts) - log_evidence_if_equal(&evidences);
    ModelSelection selection = {.omnibus_risk = 1 / (1 + exp(gain))};
    for (size_t m = 0; m < model_count; m++) {
        selection.frequencies[m] = counts[m] / (double)(subject_count + model_count);
        selection.exceedances[m] = exceedance(counts, model_count, m);
    }
    return selection;
}
