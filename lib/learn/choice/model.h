/* A model of choice: a learning rule, a softmax, and which of their parameters are fitted.
 * Every variant is the same model with some parameters held where they have no effect. */
#pragma once

#include "learn/choice/prior.h"

enum { MAX_ARMS = 64, MAX_SUBLEARNERS = 32 };

#define Z_95 1.959963984540054 /* the normal quantile for a 95% interval */

typedef enum { RULE_ONE_RATE, RULE_TWO_RATE, RULE_HETLEARN } LearningRule;

typedef enum {
    ALPHA_POS,
    ALPHA_NEG,
    BETA,
    STICKINESS,
    DECAY,
    Q0,
    TAU,
    /* Changes from the first trial to the last, with the values above holding halfway. */
    RATE_TREND, /* in the mean of the two rates' logits */
    BIAS_TREND, /* in their difference */
    BETA_TREND, /* in log beta */
    BETA_BEND,  /* the coefficient of time squared in log beta, with time from -1/2 to 1/2 */
    PARAMETER_COUNT
} Parameter;

typedef struct {
    double of[PARAMETER_COUNT];
} Parameters;

/* The least and greatest of each parameter, and of the bias, over some points. */
typedef struct {
    Interval of[PARAMETER_COUNT];
    Interval bias;
} Extremes;

static inline double parameters_bias(const Parameters *parameters) {
    return parameters->of[ALPHA_POS] - parameters->of[ALPHA_NEG];
}

Extremes extremes_of(const Parameters *point);
void extremes_add(Extremes *extremes, const Parameters *point);

/* How a parameter acts, which decides the scale on which it is searched. */
typedef enum { KIND_SHARE, KIND_GAIN, KIND_OFFSET } ParameterKind;

typedef struct {
    LearningRule rule;
    size_t arm_count;
    size_t sublearner_count; /* hetlearn only */
    double sublearner_rates[MAX_SUBLEARNERS];
    double reward_scale; /* the size of a large reward */

    bool fitted[PARAMETER_COUNT];
    Parameters fixed; /* the values of those that are not */
    Interval ranges[PARAMETER_COUNT];
    Prior priors[PARAMETER_COUNT];
} ChoiceModel;

const char *parameter_name(Parameter parameter);
ParameterKind parameter_kind(Parameter parameter);

/* The rule's own parameters fitted, the others at zero, and the default ranges and priors for
 * rewards that lie in `rewards`, which includes zero and is not a point. */
ChoiceModel choice_model(LearningRule rule, size_t arm_count, Interval rewards);

/* Whether the parameter is fitted or held away from zero. */
bool model_uses(const ChoiceModel *model, Parameter parameter);
/* Lists the fitted parameters in order, and returns their number. `list` may be NULL. */
size_t model_fitted(const ChoiceModel *model, Parameter *list);
/* Gives the one-rate model its second rate. */
Parameters model_tie(const ChoiceModel *model, Parameters parameters);
