#include "qlearn/settings.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

static bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static bool applies(const ChoiceModel *model, Parameter parameter) {
    bool is_rate = parameter == ALPHA_POS || parameter == ALPHA_NEG;
    bool votes = model->rule == RULE_HETLEARN;
    return parameter < RATE_TREND && (is_rate ? !votes : parameter != TAU || votes);
}

/* Marks what a name stands for. `alpha` is both rates, and so is either in the one-rate model. */
static bool find_parameters(const ChoiceModel *model, const char *name, bool *named, Error *err) {
    bool means_both = equal(name, "alpha") ||
                      (model->rule == RULE_ONE_RATE && (equal(name, parameter_name(ALPHA_POS)) ||
                                                        equal(name, parameter_name(ALPHA_NEG))));
    OWNED_BY(names_free) Names known = {0};
    bool any = false;
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        named[p] =
            applies(model, p) && (equal(name, parameter_name(p)) || (means_both && p <= ALPHA_NEG));
        any |= named[p];
        if (applies(model, p)) {
            names_add(&known, parameter_name(p));
        }
    }
    return any ||
           FAIL_USAGE(err, "the model has no parameter '%s', but has %s", name, names_join(&known));
}

static bool add_extras(const ChoiceSettings *settings, ChoiceModel *model, Error *err) {
    for (size_t i = 0; i < settings->with.count; i++) {
        const char *extra = settings->with.items[i];
        if (!equal(extra, "stickiness") && !equal(extra, "forgetting")) {
            return FAIL_USAGE(err, "--with: '%s' is neither stickiness nor forgetting", extra);
        }
        model->fitted[equal(extra, "stickiness") ? STICKINESS : DECAY] = true;
    }
    model->fitted[Q0] = equal(settings->q0, "fit");
    return model->fitted[Q0] ||
           number_parse(settings->q0, strlen(settings->q0), &model->fixed.of[Q0]) ||
           FAIL_USAGE(err, "--q0: '%s' is neither a number nor fit", settings->q0);
}

static bool add_sublearners(const ChoiceSettings *settings, ChoiceModel *model, Error *err) {
    if (settings->rates.count > MAX_SUBLEARNERS) {
        return FAIL_USAGE(err, "--rates: give no more than %d", MAX_SUBLEARNERS);
    }
    model->sublearner_count = settings->rates.count;
    memcpy(model->sublearner_rates, settings->rates.items, settings->rates.count * sizeof(double));
    return true;
}

/* `fixed` marks those that --fix has already named. */
static bool fix(const char *item, ChoiceModel *model, bool *fixed, Error *err) {
    const char *name;
    const char *text;
    bool named[PARAMETER_COUNT];
    double value;
    if (!option_split(item, "NAME=VALUE", &name, &text, err) ||
        !find_parameters(model, name, named, err)) {
        return false;
    }
    if (!number_parse(text, strlen(text), &value)) {
        return FAIL_USAGE(err, "%s must be a number, not '%s'", name, text);
    }
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (!named[p]) {
            continue;
        }
        if (parameter_kind(p) == KIND_SHARE && p != Q0 && (value < 0 || value > 1)) {
            return FAIL_USAGE(err, "%s must be from 0 to 1, not %s", name, text);
        }
        if (p == BETA && value < 0) {
            return FAIL_USAGE(err, "beta must not be negative");
        }
        if (fixed[p] && model->fixed.of[p] != value) {
            return FAIL_USAGE(err, "%s is given two values; give one", parameter_name(p));
        }
        fixed[p] = true;
        model->fitted[p] = false;
        model->fixed.of[p] = value;
    }
    return true;
}

static bool suits(Prior prior, Parameter parameter) {
    ParameterKind kind = parameter_kind(parameter);
    switch (prior.family) {
    case PRIOR_BETA:
        return kind == KIND_SHARE;
    case PRIOR_GAMMA:
        return kind == KIND_GAIN;
    default:
        return true;
    }
}

/* Reads "flat" or FAMILY:A,B. */
static bool parse_prior(const char *text, Prior *prior, Error *err) {
    *prior = (Prior){.family = PRIOR_FLAT};
    if (equal(text, prior_family_name(PRIOR_FLAT))) {
        return true;
    }
    const char *colon = strchr(text, ':');
    const char *comma = colon ? strchr(colon, ',') : NULL;
    for (PriorFamily family = PRIOR_BETA; comma && family < PRIOR_FAMILY_COUNT; family++) {
        if (equal(intern_bytes(text, (size_t)(colon - text)), prior_family_name(family))) {
            prior->family = family;
        }
    }
    if (prior->family == PRIOR_FLAT ||
        !number_parse(colon + 1, (size_t)(comma - colon - 1), &prior->a) ||
        !number_parse(comma + 1, strlen(comma + 1), &prior->b)) {
        return FAIL_USAGE(err, "'%s' is not flat, beta:A,B, gamma:SHAPE,SCALE or normal:MEAN,SD",
                          text);
    }
    if ((prior->family != PRIOR_NORMAL && prior->a < 1) ||
        (prior->family == PRIOR_BETA && prior->b < 1)) {
        return FAIL_USAGE(err, "'%s' is infinite at a bound; give shapes of 1 or more", text);
    }
    return (prior->b >= 1e-60 && fmax(fabs(prior->a), prior->b) <= 1e60) ||
           FAIL_USAGE(err, "'%s' needs a scale or SD from 1e-60, and no number beyond 1e60", text);
}

static bool set_own_prior(const char *item, Specification *specification, Error *err) {
    ChoiceModel *model = &specification->model;
    const char *name;
    const char *text;
    bool named[PARAMETER_COUNT];
    Prior prior;
    if (!option_split(item, "paper, none, cohort or NAME=FAMILY:A,B", &name, &text, err) ||
        !find_parameters(model, name, named, err) || !parse_prior(text, &prior, err)) {
        return false;
    }
    bool any_fitted = false;
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (named[p] && !suits(prior, p)) {
            return FAIL_USAGE(err, "a %s prior does not suit the range of %s; try normal",
                              prior_family_name(prior.family), name);
        }
        if (named[p]) {
            model->priors[p] = prior;
            specification->from_cohort[p] = false;
            any_fitted |= model->fitted[p];
        }
    }
    return any_fitted || FAIL_USAGE(err, "%s is not fitted, so it takes no prior", name);
}

static bool is_prior_set(const char *item) {
    return equal(item, "paper") || equal(item, "none") || equal(item, "cohort");
}

/* The last set named holds, and single priors override it wherever they stand. */
static bool set_priors(const Names *items, Specification *specification, Error *err) {
    ChoiceModel *model = &specification->model;
    const char *set = "paper";
    for (size_t i = 0; i < items->count; i++) {
        set = is_prior_set(items->items[i]) ? items->items[i] : set;
    }
    specification->has_cohort_priors = equal(set, "cohort");
    for (Parameter p = 0; p < RATE_TREND; p++) {
        specification->from_cohort[p] = specification->has_cohort_priors && model->fitted[p];
        if (equal(set, "none")) {
            model->priors[p].family = PRIOR_FLAT;
        }
    }
    for (size_t i = 0; i < items->count; i++) {
        if (!is_prior_set(items->items[i]) && !set_own_prior(items->items[i], specification, err)) {
            return FAIL_WITHIN(err, "--prior");
        }
    }
    return true;
}

static void describe(Specification *specification) {
    static const char *const rules[] = {"one-rate", "two-rate", "hetlearn"};
    const ChoiceModel *model = &specification->model;
    bool *reported = specification->reported;
    reported[STICKINESS] |= model->fitted[STICKINESS];
    reported[DECAY] |= model->fitted[DECAY];
    reported[Q0] |= model->fitted[Q0];
    reported[TAU] = model->rule == RULE_HETLEARN;
    reported[ALPHA_POS] = reported[ALPHA_NEG] = model->rule != RULE_HETLEARN;
    reported[BETA] = true;
    specification->name =
        intern_format("%s%s%s%s", rules[model->rule], reported[STICKINESS] ? "+stickiness" : "",
                      reported[DECAY] ? "+forgetting" : "", model->fitted[Q0] ? "+q0" : "");
}

/* Past these limits the arithmetic would overflow, or lose every digit. */
static bool check_sizes(const ChoiceModel *model, Interval rewards, Error *err) {
    double scale = model->reward_scale;
    if (scale < 1e-50 || scale > 1e50) {
        return FAIL(err, "the rewards' scale is not from 1e-50 to 1e50; rescale them with derive");
    }
    const struct {
        const char *name;
        double size;
    } sizes[] = {
        {"the largest outcome", fmax(-rewards.from, rewards.to) / scale},
        {"q0", model->fixed.of[Q0] / scale},
        {"beta", model->fixed.of[BETA] * scale},
        {"--beta-max", model->ranges[BETA].to * scale},
        {"stickiness", model->fixed.of[STICKINESS]},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (fabs(sizes[i].size) > 1e9) {
            return FAIL_USAGE(err, "%s is over a billion times too large for a reward scale of %g",
                              sizes[i].name, scale);
        }
    }
    return true;
}

static Interval scaled_rewards(const ChoiceSettings *settings, const Interval *seen) {
    Interval rewards = seen && seen->from < seen->to ? *seen : (Interval){0, 1};
    if (isnan(settings->reward_scale)) {
        return rewards;
    }
    double largest = fmax(-rewards.from, rewards.to);
    return (Interval){rewards.from / largest * settings->reward_scale,
                      rewards.to / largest * settings->reward_scale};
}

bool specify(const ChoiceSettings *settings, size_t arm_count, const Interval *rewards,
             Specification *specification, Error *err) {
    *specification = (Specification){
        .model = choice_model(settings->rule, arm_count, scaled_rewards(settings, rewards))};
    ChoiceModel *model = &specification->model;
    if (!isnan(settings->beta_max)) {
        model->ranges[BETA].to = settings->beta_max;
    }
    if (!add_extras(settings, model, err) || !add_sublearners(settings, model, err)) {
        return false;
    }
    for (size_t i = 0; i < settings->fix.count; i++) {
        if (!fix(settings->fix.items[i], model, specification->reported, err)) {
            return FAIL_WITHIN(err, "--fix");
        }
    }
    describe(specification);
    return set_priors(&settings->priors, specification, err) &&
           (!rewards || check_sizes(model, *rewards, err));
}
