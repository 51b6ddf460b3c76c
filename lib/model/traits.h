/* The quantities that are normal across a cohort. Each is a fitted parameter's position on the real
 * line, except that two learning rates may be replaced by the mean and the difference of theirs. */
#pragma once

#include "model/model.h"
#include "model/real_line.h"

enum { MAX_TRAITS = MAX_PARAMETERS };

#define LOGIT_MEAN "logit_mean"
#define LOGIT_DIFFERENCE "logit_difference"

typedef struct {
    size_t count;
    size_t parameters[MAX_TRAITS]; /* which of the model's each stands for */
    RealLine lines[MAX_TRAITS];
    bool paired;
    size_t mean;       /* the pair's first parameter, whose trait is their mean */
    size_t difference; /* its second, whose trait is the first less the second */
} Traits;

/* `pair_rates` pairs alpha_pos and alpha_neg, where both are fitted. */
Traits traits_of(const Model *model, bool pair_rates);
const char *traits_name(const Traits *traits, const Model *model, size_t trait);
/* All the model's parameters, at one point. */
Parameters traits_parameters(const Traits *traits, const Model *model, const double *point);
/* How an effect on `name` moves the traits: that is a parameter, or of a pair, alpha or bias. */
CHECKED bool traits_direction(const Traits *traits, const Model *model, const char *name,
                              double direction[MAX_TRAITS], Error *err);

/* Both work in place. */
VECTOR_INLINE void traits_to_positions(const Traits *traits, Doubles *point) {
    if (traits->paired) {
        Doubles half = point[traits->difference] / 2;
        point[traits->difference] = point[traits->mean] - half;
        point[traits->mean] += half;
    }
}

VECTOR_INLINE void traits_from_positions(const Traits *traits, Doubles *point) {
    if (traits->paired) {
        point[traits->difference] = point[traits->mean] - point[traits->difference];
        point[traits->mean] -= point[traits->difference] / 2;
    }
}

/* The parameters' own values at a point, and their derivatives by position. */
VECTOR_INLINE void traits_values(const Traits *traits, const Doubles *point, Doubles *values,
                                 Doubles *slopes) {
    for (size_t k = 0; k < traits->count; k++) {
        values[k] = point[k];
    }
    traits_to_positions(traits, values);
    for (size_t k = 0; k < traits->count; k++) {
        values[k] = real_line_values(&traits->lines[k], values[k], &slopes[k]);
    }
}
