/* Which frequencies the user asks for, and by which method. */
#pragma once

#include "epochs/result_table.h"
#include "epochs/sampler.h"

/* A number or interval that was not given is NAN. */
typedef struct {
    Names texts; /* NAME=LO,HI; once complete, each band as its option, for messages */
    Interval spectrum;
    double resolution;
    EstimatorMethod method;
    Numbers cycles;
    double bandwidth;

    /* Worked out by bands_complete. A spectrum's frequencies are bands with no names. */
    size_t count;
    Interval *edges;
    double *spreads; /* NULL, or as in EstimatorPlan */
    Names names;
} BandSettings;

/* Rows for a program's table of options, which adds its own for the method. */
#define BAND_OPTIONS(bands)                                                                        \
    {"band", "NAME=LO,HI",                                                                         \
     "a band in Hz, once for each, in place of theta, alpha, beta and gamma",                      \
     .each = &(bands).texts},                                                                      \
        {"spectrum", "LO,HI", "instead of bands, each frequency from LO to HI Hz",                 \
         .interval = &(bands).spectrum},                                                           \
        {"resolution",                                                                             \
         "HZ",                                                                                     \
         "the step between frequencies",                                                           \
         .initial = "1",                                                                           \
         .number = &(bands).resolution,                                                            \
         .positive = true},                                                                        \
        {"cycles",                                                                                 \
         "N[,M]",                                                                                  \
         "a wavelet's cycles, 7 unless given; N,M rises with frequency",                           \
         .numbers = &(bands).cycles,                                                               \
         .min = 1,                                                                                 \
         .max = 1000},                                                                             \
    {                                                                                              \
        "bandwidth", "HZ", "what multitapers smooth over, 8 / the window's length unless given",   \
            .number = &(bands).bandwidth, .positive = true                                         \
    }

/* Checks the options against each other, and fills in what follows from them. */
CHECKED bool bands_complete(BandSettings *bands, Error *err);
/* The part of that which does not concern the bands themselves. */
CHECKED bool bands_check_method(const BandSettings *bands, Error *err);
void bands_free(BandSettings *bands);

bool bands_are_spectrum(const BandSettings *bands);
/* Adds the axis `frequency` or `band`. */
CHECKED bool bands_add_axis(const BandSettings *bands, ResultTable *results, Error *err);

/* The bands' estimator for a sampler's signal and windows. Starts as {0}. */
typedef struct {
    SpectralEstimator *estimator;
    Reach *reaches; /* of each band */
    Reach reach;    /* the greatest */
} BandEstimator;

/* `plan` gives only wants_phase and spacing. This also calls sampler_require. */
CHECKED bool band_estimator_init(BandEstimator *self, const BandSettings *bands, Sampler *sampler,
                                 const Outputs *outputs, EstimatorPlan plan, Error *err);
void band_estimator_free(BandEstimator *self);
