/* A measure of coupling, as sums over spectra whose size does not grow with their number. */
#pragma once

#include "coupling/pairs.h"

/* The most floats that the sums, or a trial's coefficients, may take. */
enum { MAX_SUMS = 1 << 28, MAX_COEFFICIENTS = 1 << 26, MAX_RESULT_NAMES = 8 };

/* A trial's coefficients are lags x looks x tracks x components. */
typedef struct {
    size_t lags;
    size_t looks;
    size_t tracks;
    size_t components;
    size_t *band_ends; /* among the components */
} SpectraShape;

static inline size_t spectra_size(const SpectraShape *shape) {
    return shape->lags * shape->looks * shape->tracks * shape->components;
}

/* The columns of results. */
typedef struct {
    size_t count;
    size_t biased; /* the first few, which depend on the number of trials */
    const char *names[MAX_RESULT_NAMES];
    const char *units[MAX_RESULT_NAMES];
    const char *undefined; /* the status where sound samples give no value */
} ResultNames;

static inline void result_names_add(ResultNames *results, const char *name, const char *unit) {
    results->names[results->count] = name;
    results->units[results->count++] = unit;
}

typedef struct CouplingStatistic CouplingStatistic;
struct CouplingStatistic {
    /* Starts the sums afresh. Unless `complete`, only the biased results will be used. */
    void (*begin)(CouplingStatistic *statistic, bool complete);
    void (*add)(CouplingStatistic *statistic, const float complex *coefficients);
    /* Adds to results x lags x pairs x bands, which start as zero. */
    void (*end)(CouplingStatistic *statistic, float *results);
    void (*free)(CouplingStatistic *statistic);
};
