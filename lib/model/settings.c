#include "model/settings.h"

#include "base/memory.h"
#include "cli/options.h"

ModelSettings model_settings;

const Option model_options[] = {
    {"model", "MODEL", "a file, or a shipped model", .initial = "two-rate",
     .text = &model_settings.recipe.model, .listed = shipped_model_names,
     .given = &model_settings.model_given},
    {"with", "LIST", "habits to add to it", .list = &model_settings.recipe.with,
     .listed = shipped_habit_names},
    {"q0", "VALUE", "the value that each arm starts with, or fit; 0 unless given",
     .text = &model_settings.recipe.q0},
    {"rates", "RATES", "the rates of hetlearn's sublearners; 0.3,0.575,0.85 unless given",
     .numbers = &model_settings.recipe.rates, .min = 0, .max = 1},
    {"fix", "NAME=V,...", "hold these parameters at these values", .list = &model_settings.fix},
    {"choice", "COL", "the column of choices", .initial = "choice",
     .text = &model_settings.design.choice},
    {"reward", "COL", "the column of outcomes", .initial = "reward",
     .text = &model_settings.design.reward},
    {"arms", "LABELS", "the possible choices; needed unless exactly two occur",
     .list = &model_settings.design.arms},
    {"missed", "LABELS", "choices that mark a missed trial, as an empty one does",
     .list = &model_settings.design.missed},
    {"context", "COLS", "keep separate values for each combination of these",
     .list = &model_settings.design.context},
    {"reset", "COLS", "start the values afresh where these change",
     .list = &model_settings.design.reset},
    {"forced", "COL", "where this is not zero, learn from the trial but do not score it",
     .text = &model_settings.design.forced},
    {"unchosen", "COLS", "the outcome shown for the other arm, or a column for each arm",
     .list = &model_settings.design.unchosen},
    {0},
};

static const char *fixed_name(const char *item) {
    return intern_bytes(item, strcspn(item, "="));
}

bool model_settings_load(const ModelSettings *settings, ModelText *text, Error *err) {
    if (!model_text_load(text, &(ModelRecipe){settings->recipe.model}, err)) {
        return false;
    }
    ModelRecipe recipe = settings->recipe;
    OWNED_BY(names_free) Names with = {0};
    names_add_all(&with, &recipe.with);
    bool fixes_q0 = false;
    for (size_t i = 0; i < settings->fix.count; i++) {
        const char *name = fixed_name(settings->fix.items[i]);
        const Statement *own = model_text_find(text, name);
        const char *habit = own ? NULL : habit_with_parameter(name);
        if (habit) {
            names_add(&with, habit);
        }
        fixes_q0 |= strcmp(name, "q0") == 0 && own && own->kind == STATEMENT_CONSTANT;
    }
    recipe.with = with;
    recipe.q0 = fixes_q0 ? "fit" : recipe.q0;
    if (!model_text_extend(text, &recipe, err)) {
        return false;
    }
    if (recipe.q0 && !fixes_q0 && strcmp(recipe.q0, "fit") == 0) {
        text->name = intern_format("%s+q0", text->name);
    }
    return true;
}

bool parameter_check_value(const Parameter *parameter, double value, Error *err) {
    const Interval limits = parameter->limits;
    if (value >= limits.from && value <= limits.to) {
        return true;
    }
    if (isinf(limits.from) || isinf(limits.to)) {
        return FAIL_USAGE(err, "%s must be at %s %g, not %g", parameter->name,
                          isinf(limits.to) ? "least" : "most", clamp(value, limits), value);
    }
    return FAIL_USAGE(err, "%s must be from %g to %g, not %g", parameter->name, limits.from,
                      limits.to, value);
}

static bool fix(const char *item, Model *model, Error *err) {
    const char *name;
    const char *text;
    uint32_t named;
    double value;
    if (!option_split(item, "NAME=VALUE", &name, &text, err) ||
        !model_find_parameters(model, name, &named, err)) {
        return false;
    }
    if (!number_parse(text, strlen(text), &value) || !isfinite(value)) {
        return FAIL_USAGE(err, "%s must be a number, not '%s'", name, text);
    }
    for (size_t p = 0; p < model->parameter_count; p++) {
        Parameter *parameter = &model->parameters[p];
        if (!(named >> p & 1)) {
            continue;
        }
        if (!parameter_check_value(parameter, value, err)) {
            return false;
        }
        if (!parameter->fitted && parameter->fixed != value) {
            return FAIL_USAGE(err, "%s is given two values; give one", parameter->name);
        }
        parameter->fitted = false;
        parameter->fixed = value;
    }
    return true;
}

bool model_settings_fix(const ModelSettings *settings, Model *model, Error *err) {
    for (size_t i = 0; i < settings->fix.count; i++) {
        if (!fix(settings->fix.items[i], model, err)) {
            return FAIL_WITHIN(err, "--fix");
        }
    }
    return true;
}
