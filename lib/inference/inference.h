/* What correlate and contrast share: what counts as independent, and how p is reported. */
#pragma once

#include "cli/options.h"
#include "table/table.h"

typedef enum { STARS_P, STARS_P_HOLM, STARS_P_NAIVE } StarsSource;

typedef struct {
    Names unit;
    bool independent;
    int64_t shifts; /* 0 leaves the shift test its default reach */
    double confidence;
    StarsSource stars;
} Inference;

/* The options that fill in `inference`. A program has one such table. */
const Option *inference_options(Inference *inference);
CHECKED bool inference_check(const Inference *inference, Error *err);

/* Fills in p_holm and stars, taking all the rows of `result` as one family of tests. */
void inference_finish(const Inference *inference, Table *result);
