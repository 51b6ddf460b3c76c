#include "learn/choice/model.h"

#include <math.h>

static const struct {
    const char *name;
    ParameterKind kind;
    Interval range;
    Prior prior;
} DEFAULTS[PARAMETER_COUNT] = {
    [ALPHA_POS] = {"alpha_pos", KIND_SHARE, {0, 1}, {PRIOR_BETA, 1.1, 1.1}},
    [ALPHA_NEG] = {"alpha_neg", KIND_SHARE, {0, 1}, {PRIOR_BETA, 1.1, 1.1}},
    [BETA] = {"beta", KIND_GAIN, {0, 1000}, {PRIOR_GAMMA, 1.2, 5}},
    [STICKINESS] = {"stickiness", KIND_OFFSET, {-20, 20}, {PRIOR_NORMAL, 0, 2}},
    [DECAY] = {"decay", KIND_SHARE, {0, 1}, {PRIOR_BETA, 1.1, 1.1}},
    [Q0] = {"q0", KIND_SHARE, {0, 1}, {PRIOR_BETA, 1.1, 1.1}},
    [TAU] = {"tau", KIND_SHARE, {0, 1}, {PRIOR_BETA, 1.1, 1.1}},
    [RATE_TREND] = {"rate_trend", KIND_OFFSET, {-15, 15}, {PRIOR_NORMAL, 0, 1.5}},
    [BIAS_TREND] = {"bias_trend", KIND_OFFSET, {-15, 15}, {PRIOR_NORMAL, 0, 10}},
    [BETA_TREND] = {"beta_trend", KIND_OFFSET, {-15, 15}, {PRIOR_NORMAL, 0, 1.5}},
    [BETA_BEND] = {"beta_bend", KIND_OFFSET, {-5, 5}, {PRIOR_NORMAL, 0, 0.8}},
};

const char *parameter_name(Parameter parameter) {
    return DEFAULTS[parameter].name;
}

ParameterKind parameter_kind(Parameter parameter) {
    return DEFAULTS[parameter].kind;
}

ChoiceModel choice_model(LearningRule rule, size_t arm_count, Interval rewards) {
    ChoiceModel model = {
        .rule = rule,
        .arm_count = arm_count,
        .reward_scale = fmax(-rewards.from, rewards.to),
        .fitted = {[ALPHA_POS] = rule != RULE_HETLEARN,
                   [ALPHA_NEG] = rule == RULE_TWO_RATE,
                   [BETA] = true,
                   [TAU] = rule == RULE_HETLEARN},
    };
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        model.ranges[p] = DEFAULTS[p].range;
        model.priors[p] = DEFAULTS[p].prior;
    }
    model.ranges[Q0] = rewards;
    /* Beta is per unit of reward, so this makes a fit the same in points as in dollars. */
    model.ranges[BETA].to /= model.reward_scale;
    model.priors[BETA].b /= model.reward_scale;
    return model;
}

bool model_uses(const ChoiceModel *model, Parameter parameter) {
    return model->fitted[parameter] || model->fixed.of[parameter] != 0;
}

size_t model_fitted(const ChoiceModel *model, Parameter *list) {
    size_t count = 0;
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (model->fitted[p] && list) {
            list[count] = p;
        }
        count += model->fitted[p];
    }
    return count;
}

Parameters model_tie(const ChoiceModel *model, Parameters parameters) {
    if (model->rule == RULE_ONE_RATE) {
        parameters.of[ALPHA_NEG] = parameters.of[ALPHA_POS];
    }
    return parameters;
}

Extremes extremes_of(const Parameters *point) {
    Extremes extremes = {.bias = {parameters_bias(point), parameters_bias(point)}};
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        extremes.of[p] = (Interval){point->of[p], point->of[p]};
    }
    return extremes;
}

static void widen(Interval *interval, double value) {
    interval->from = value < interval->from ? value : interval->from;
    interval->to = value > interval->to ? value : interval->to;
}

void extremes_add(Extremes *extremes, const Parameters *point) {
    widen(&extremes->bias, parameters_bias(point));
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        widen(&extremes->of[p], point->of[p]);
    }
}
