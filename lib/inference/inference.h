/* The options that correlate and contrast share: what is independent, and how p is corrected. */
#pragma once

#include "cli/options.h"

typedef enum { STARS_P_CORRECTED, STARS_P, STARS_P_HOLM, STARS_P_NAIVE } StarsSource;
typedef enum { CORRECT_CLUSTER, CORRECT_MAX, CORRECT_FDR } CorrectionMethod;

typedef struct {
    Names unit;
    bool independent;
    const char *session;
    bool session_given;
    int64_t shifts; /* 0 leaves the shift test its default reach */
    Names across;
    CorrectionMethod correction;
    bool correction_given;
    int64_t resamples;
    double confidence;
    StarsSource stars;
    bool drop_input;
} Inference;

/* The options that fill in `inference`. A program has one such table. */
const Option *inference_options(Inference *inference);
CHECKED bool inference_check(const Inference *inference, Error *err);

/* Whether each row is to be taken as an independent observation. */
static inline bool inference_takes_rows(const Inference *inference) {
    return inference->independent && inference->unit.count == 0;
}
