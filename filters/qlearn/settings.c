#include "qlearn/settings.h"

#include "base/memory.h"
#include "cli/options.h"

/* Reads "flat" or FAMILY:A,B. */
static bool parse_prior(const char *text, Prior *prior, Error *err) {
    const size_t size = strcspn(text, ":");
    const char *comma = strchr(text + size, ',');
    *prior = (Prior){prior_family_named(intern_bytes(text, size))};
    const bool ok =
        prior->family == PRIOR_FLAT
            ? !text[size]
            : prior->family != PRIOR_FAMILY_COUNT && comma &&
                  number_parse(text + size + 1, (size_t)(comma - text) - size - 1, &prior->a) &&
                  number_parse(comma + 1, strlen(comma + 1), &prior->b);
    return ok ||
           FAIL_USAGE(err, "'%s' is not flat, beta:A,B, gamma:SHAPE,SCALE or normal:MEAN,SD", text);
}

static bool suits(Prior prior, const Parameter *parameter) {
    return (prior.family != PRIOR_BETA || parameter->kind == KIND_SHARE) &&
           (prior.family != PRIOR_GAMMA || parameter->kind == KIND_GAIN);
}

static bool set_own_prior(const char *item, Model *model, Error *err) {
    const char *name;
    const char *text;
    uint32_t named;
    Prior prior;
    if (!option_split(item, "paper, none, cohort or NAME=FAMILY:A,B", &name, &text, err) ||
        !model_find_parameters(model, name, &named, err) || !parse_prior(text, &prior, err)) {
        return false;
    }
    bool any_fitted = false;
    for (size_t p = 0; p < model->parameter_count; p++) {
        Parameter *parameter = &model->parameters[p];
        if (!(named >> p & 1)) {
            continue;
        }
        if (!suits(prior, parameter)) {
            return FAIL_USAGE(err, "a %s prior does not suit the range of %s; try normal",
                              prior_family_name(prior.family), name);
        }
        const char *fault = prior_fault(prior, parameter->range);
        if (fault) {
            return FAIL_USAGE(err, "'%s' %s", text, fault);
        }
        parameter->prior = prior;
        any_fitted |= parameter->fitted;
    }
    return any_fitted || FAIL_USAGE(err, "%s is not fitted, so it takes no prior", name);
}

static bool is_prior_set(const char *item) {
    return strcmp(item, "paper") == 0 || strcmp(item, "none") == 0 || strcmp(item, "cohort") == 0;
}

static const char *prior_set(const Names *items) {
    const char *set = "paper";
    for (size_t i = 0; i < items->count; i++) {
        set = is_prior_set(items->items[i]) ? items->items[i] : set;
    }
    return set;
}

bool settings_ask_for_cohort(const QlearnSettings *settings) {
    return strcmp(prior_set(&settings->priors), "cohort") == 0;
}

double settings_first_value(const QlearnSettings *settings) {
    const char *text = settings->model->recipe.q0;
    for (size_t i = 0; i < settings->model->fix.count; i++) {
        text = strncmp(settings->model->fix.items[i], "q0=", 3) == 0 ? NULL : text;
    }
    double value;
    return text && number_parse(text, strlen(text), &value) ? value : NAN;
}

/* The last set named holds, and single priors override it wherever they stand. */
static bool set_priors(const Names *items, Model *model, Error *err) {
    for (size_t p = 0; strcmp(prior_set(items), "none") == 0 && p < model->parameter_count; p++) {
        model->parameters[p].prior.family = PRIOR_FLAT;
    }
    for (size_t i = 0; i < items->count; i++) {
        if (!is_prior_set(items->items[i]) && !set_own_prior(items->items[i], model, err)) {
            return FAIL_WITHIN(err, "--prior");
        }
    }
    return true;
}

static bool limit_beta(double limit, Model *model, Error *err) {
    uint32_t named;
    if (!model_find_parameters(model, "beta", &named, err)) {
        return FAIL_WITHIN(err, "--beta-max");
    }
    for (size_t p = 0; p < model->parameter_count; p++) {
        Interval *range = &model->parameters[p].range;
        range->to = named >> p & 1 ? limit : range->to;
        if (range->to <= range->from) {
            return FAIL_USAGE(err, "--beta-max: beta is at least %g", range->from);
        }
    }
    return true;
}

/* Past these limits the arithmetic would overflow, or lose every digit. */
static bool check_sizes(const QlearnSettings *settings, const Model *model, Interval rewards,
                        Error *err) {
    const double scale = model->reward_scale;
    const struct {
        const char *name;
        double size;
    } sizes[] = {
        {"the largest outcome", fmax(-rewards.from, rewards.to) / scale},
        {"q0", settings_first_value(settings) / scale},
        {"--beta-max", settings->beta_max * scale},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (fabs(sizes[i].size) > 1e9) {
            return FAIL_USAGE(err, "%s is over a billion times too large for a reward scale of %g",
                              sizes[i].name, scale);
        }
    }
    return true;
}

static Interval scaled_rewards(const QlearnSettings *settings, const Interval *seen) {
    Interval rewards = seen && seen->from < seen->to ? *seen : (Interval){0, 1};
    if (isnan(settings->reward_scale)) {
        return rewards;
    }
    double largest = fmax(-rewards.from, rewards.to);
    return (Interval){rewards.from / largest * settings->reward_scale,
                      rewards.to / largest * settings->reward_scale};
}

bool settings_apply(const QlearnSettings *settings, const Interval *rewards, Model *model,
                    Error *err) {
    const Interval scaled = scaled_rewards(settings, rewards);
    const double scale = fmax(-scaled.from, scaled.to);
    if (scale < 1e-50 || scale > 1e50) {
        return FAIL(err, "the rewards' scale is not from 1e-50 to 1e50; rescale them with derive");
    }
    return model_scale(model, scaled, err) &&
           (isnan(settings->beta_max) || limit_beta(settings->beta_max, model, err)) &&
           model_settings_fix(settings->model, model, err) &&
           set_priors(&settings->priors, model, err) &&
           (!rewards || check_sizes(settings, model, *rewards, err));
}
