#include "learn/choice/learner.h"

#include "base/memory.h"
#include "learn/choice/lanes.h"
#include "learn/sublearner.h"

#include <math.h>

#define EACH_VECTOR(v, width) for (size_t v = 0; (v) < (width); (v)++)

static void fill(Lanes *lanes, size_t width, double value) {
    EACH_VECTOR(v, width) {
        lanes->vectors[v] = doubles_of(value);
    }
}

void learner_init(ChoiceLearner *learner, const ChoiceModel *model, size_t context_count) {
    learner->model = model;
    learner->width = 1;
    learner->arm_size = model->rule == RULE_HETLEARN ? 1 + 2 * model->sublearner_count : 1;
    learner->state_size = 0;
    learner->state = NULL;
    learner_reserve(learner, context_count);
    learner->drifts = false;
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        fill(&learner->parameters[p], MAX_WIDTH, model->fixed.of[p]);
        learner->drifts |= p >= RATE_TREND && model_uses(model, p);
    }
    fill(&learner->gain, MAX_WIDTH, 1);
}

void learner_free(ChoiceLearner *learner) {
    free(learner->state);
}

void learner_reserve(ChoiceLearner *learner, size_t context_count) {
    size_t size = context_count * learner->model->arm_count * learner->arm_size;
    if (size <= learner->state_size) {
        return;
    }
    Lanes *state = memory_aligned(size, sizeof(Lanes));
    for (size_t i = 0; i < size; i++) {
        state[i] = i < learner->state_size ? learner->state[i] : (Lanes){0};
    }
    free(learner->state);
    learner->state = state;
    learner->state_size = size;
}

void learner_set(ChoiceLearner *learner, const Parameters *parameters) {
    learner->width = 1;
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        fill(&learner->parameters[p], 1, parameters->of[p]);
    }
}

void learner_inherit(ChoiceLearner *learner, const ChoiceLearner *source) {
    for (size_t i = 0; i < source->state_size; i++) {
        fill(&learner->state[i], learner->width, source->state[i].at[0]);
    }
}

/* Multiplies the odds rate / (1 - rate) by `factor`. */
VECTOR_INLINE void scale_odds(Doubles *rate, Doubles factor) {
    *rate = *rate * factor / (1 + *rate * (factor - 1));
}

void learner_start_drift(ChoiceLearner *learner, size_t trial_count) {
    if (!learner->drifts) {
        return;
    }
    enum { DRIFT_STEPS = 50 }; /* as good as a step on every trial, at a fraction of the cost */
    Lanes *parameters = learner->parameters;
    learner->trials_per_step = learner->trials_to_step = size_max(trial_count / DRIFT_STEPS, 1);
    double step = (double)learner->trials_per_step / (double)trial_count;
    EACH_VECTOR(v, learner->width) {
        Doubles half_bias = parameters[BIAS_TREND].vectors[v] / 2;
        Doubles pos = parameters[RATE_TREND].vectors[v] + half_bias;
        Doubles neg = parameters[RATE_TREND].vectors[v] - half_bias;
        Doubles gain = parameters[BETA_TREND].vectors[v];
        scale_odds(&parameters[ALPHA_POS].vectors[v], doubles_exp(-pos / 2));
        scale_odds(&parameters[ALPHA_NEG].vectors[v], doubles_exp(-neg / 2));
        Doubles bend = parameters[BETA_BEND].vectors[v];
        learner->gain.vectors[v] = doubles_exp(bend / 4 - gain / 2);
        learner->bend.vectors[v] = -bend * step;
        learner->bend_step.vectors[v] = 2 * bend * step * step;
        learner->pos_growth.vectors[v] = doubles_exp(pos * step);
        learner->neg_growth.vectors[v] = doubles_exp(neg * step);
        learner->gain_growth.vectors[v] = doubles_exp(gain * step);
    }
}

/* What learner_run branches on. Where these are constants the compiler drops the branches. */
typedef struct {
    size_t width;
    size_t arm_count;
    size_t sublearner_count; /* zero for the delta rule */
    size_t arm_size;
    Parameter negative_rate;
    bool forgets;
    bool drifts;
} Variant;

VECTOR_INLINE void drift(ChoiceLearner *learner, Variant variant) {
    EACH_VECTOR(v, variant.width) {
        scale_odds(&learner->parameters[ALPHA_POS].vectors[v], learner->pos_growth.vectors[v]);
        scale_odds(&learner->parameters[ALPHA_NEG].vectors[v], learner->neg_growth.vectors[v]);
        learner->gain.vectors[v] *=
            learner->gain_growth.vectors[v] * (1 + learner->bend.vectors[v]);
        learner->bend.vectors[v] += learner->bend_step.vectors[v];
    }
}

/* A sublearner's squared error is negative until its arm's first outcome. */
VECTOR_INLINE void start_afresh(const ChoiceLearner *learner, Variant variant, Lanes *arms) {
    for (size_t i = 0; i < variant.arm_count * variant.arm_size; i++) {
        bool is_value = i % variant.arm_size <= variant.sublearner_count;
        EACH_VECTOR(v, variant.width) {
            arms[i].vectors[v] = is_value ? learner->parameters[Q0].vectors[v] : doubles_of(-1);
        }
    }
}

VECTOR_INLINE void learn_by_delta(const ChoiceLearner *learner, Variant variant, Lanes *arm,
                                  double reward) {
    EACH_VECTOR(v, variant.width) {
        Doubles rpe = reward - arm->vectors[v];
        Doubles rate =
            doubles_select(rpe < 0, learner->parameters[variant.negative_rate].vectors[v],
                           learner->parameters[ALPHA_POS].vectors[v]);
        arm->vectors[v] += rate * rpe;
    }
}

VECTOR_INLINE void learn_by_vote(const ChoiceLearner *learner, Variant variant, Lanes *arm,
                                 double reward) {
    const double least_error = 1e-200; /* so that errors of zero give equal weights */
    Lanes *values = arm + 1;
    Lanes *errors = values + variant.sublearner_count;
    EACH_VECTOR(v, variant.width) {
        Doubles tau = learner->parameters[TAU].vectors[v];
        Doubles votes = {0};
        Doubles weights = {0};
        for (size_t i = 0; i < variant.sublearner_count; i++) {
            Doubles *error = &errors[i].vectors[v];
            sublearner_learn(&values[i].vectors[v], error,
                             doubles_of(learner->model->sublearner_rates[i]),
                             doubles_select(*error < 0, doubles_of(1), tau), reward);
            Doubles weight = 1 / (*error + least_error);
            votes += weight * values[i].vectors[v];
            weights += weight;
        }
        arm->vectors[v] = votes / weights;
    }
}

VECTOR_INLINE void learn(const ChoiceLearner *learner, Variant variant, Lanes *arm, double reward) {
    if (variant.sublearner_count > 0) {
        learn_by_vote(learner, variant, arm, reward);
    } else {
        learn_by_delta(learner, variant, arm, reward);
    }
}

VECTOR_INLINE void forget(const ChoiceLearner *learner, Variant variant, Lanes *arm) {
    for (size_t i = 0; i <= variant.sublearner_count; i++) {
        EACH_VECTOR(v, variant.width) {
            arm[i].vectors[v] -= learner->parameters[DECAY].vectors[v] * arm[i].vectors[v];
        }
    }
}

VECTOR_INLINE Doubles *write_margin(const ChoiceLearner *learner, Variant variant,
                                    const Lanes *rival, const Lanes *chosen, Doubles *margins) {
    EACH_VECTOR(v, variant.width) {
        Doubles margin = rival->vectors[v] - chosen->vectors[v];
        if (variant.drifts) {
            margin *= learner->gain.vectors[v];
        }
        margins[v] = margin;
    }
    return margins + variant.width;
}

VECTOR_INLINE void run(ChoiceLearner *learner, Variant variant, ChoiceSequence sequence,
                       Doubles *margins) {
    Lanes *state = learner->state;
    for (size_t t = 0; t < sequence.count; t++) {
        ChoiceTrial trial = sequence.trials[t];
        if (trial.choice == NO_ARM) {
            continue;
        }
        Lanes *arms = state + trial.context * variant.arm_count * variant.arm_size;
        Lanes *chosen = arms + (size_t)trial.choice * variant.arm_size;
        if (trial.previous == NO_ARM) {
            start_afresh(learner, variant, arms);
        }
        for (size_t r = 0; r + 1 < variant.arm_count; r++) {
            size_t arm = rival_arm(r, trial.choice);
            Lanes *rival = arms + arm * variant.arm_size;
            if (margins && trial.scored) {
                margins = write_margin(learner, variant, rival, chosen, margins);
            }
            if (trial.unchosen && !isnan(trial.unchosen[arm])) {
                learn(learner, variant, rival, trial.unchosen[arm]);
            } else if (variant.forgets) {
                forget(learner, variant, rival);
            }
        }
        if (!isnan(trial.reward)) {
            learn(learner, variant, chosen, trial.reward);
        }
        if (variant.drifts && --learner->trials_to_step == 0) {
            learner->trials_to_step = learner->trials_per_step;
            drift(learner, variant);
        }
    }
}

VECTOR_INLINE Variant by_delta(Variant variant) {
    variant.sublearner_count = 0;
    variant.arm_size = 1;
    return variant;
}

VECTOR_INLINE Variant plain(Variant variant, bool drifts) {
    variant.arm_count = 2;
    variant.forgets = false;
    variant.drifts = drifts;
    return by_delta(variant);
}

VECTORISED void learner_run(ChoiceLearner *learner, ChoiceSequence sequence, Doubles *margins) {
    const ChoiceModel *model = learner->model;
    Variant variant = {
        .width = learner->width,
        .arm_count = model->arm_count,
        .sublearner_count = learner->arm_size / 2,
        .arm_size = learner->arm_size,
        .negative_rate = model->rule == RULE_ONE_RATE ? ALPHA_POS : ALPHA_NEG,
        .forgets = model->fitted[DECAY] || model->fixed.of[DECAY] != 0,
        .drifts = learner->drifts,
    };
    /* The one loop, compiled for each common case with what is known of it. */
    if (variant.arm_size > 1) {
        run(learner, variant, sequence, margins);
    } else if (variant.arm_count > 2 || variant.forgets) {
        run(learner, by_delta(variant), sequence, margins);
    } else if (variant.drifts) {
        run(learner, plain(variant, true), sequence, margins);
    } else {
        run(learner, plain(variant, false), sequence, margins);
    }
}

void learner_predict(const ChoiceLearner *learner, const ChoiceTrial *trial, double *values,
                     double *probabilities) {
    size_t arm_count = learner->model->arm_count;
    const Lanes *arms = learner->state + trial->context * arm_count * learner->arm_size;
    double beta = learner->parameters[BETA].at[0] * learner->gain.at[0];
    double top = -INFINITY;
    for (size_t arm = 0; arm < arm_count; arm++) {
        bool fresh = trial->previous == NO_ARM;
        values[arm] = fresh ? learner->parameters[Q0].at[0] : arms[arm * learner->arm_size].at[0];
        double bonus = (int)arm == trial->previous ? learner->parameters[STICKINESS].at[0] : 0;
        probabilities[arm] = beta * values[arm] + bonus;
        top = probabilities[arm] > top ? probabilities[arm] : top;
    }
    double sum = 0;
    for (size_t arm = 0; arm < arm_count; arm++) {
        probabilities[arm] = exp(probabilities[arm] - top);
        sum += probabilities[arm];
    }
    for (size_t arm = 0; arm < arm_count; arm++) {
        probabilities[arm] /= sum;
    }
}
