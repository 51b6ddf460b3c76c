/* One series of x with its controls, made ready to be fitted to any y, by value and by rank. */
#pragma once

#include "stats/correlation.h"

/* Starts as {0}. */
typedef struct {
    Design design; /* of the ranks, if they are what is correlated */
    double *ranks;
    Regression by_value;
    Regression by_rank;
    double *y; /* of the latest fit: what the controls leave of it, or of its ranks */
} Predictor;

typedef struct {
    Correlation line;   /* of the values */
    Correlation chosen; /* of the ranks or the values */
} PredictorFit;

Predictor predictor_of(const Design *design, bool ranked);
PredictorFit predictor_fit(Predictor *predictor, const double *y);
void predictor_free(Predictor *predictor);

static inline const Regression *predictor_chosen(const Predictor *predictor) {
    return predictor->ranks ? &predictor->by_rank : &predictor->by_value;
}
