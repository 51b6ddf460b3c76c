#include "model/traits.h"

#include "base/memory.h"

static bool find_trait(const Traits *traits, const Model *model, const char *name, size_t *trait) {
    for (*trait = 0; *trait < traits->count; ++*trait) {
        if (strcmp(model->parameters[traits->parameters[*trait]].name, name) == 0) {
            return true;
        }
    }
    return false;
}

Traits traits_of(const Model *model, bool pair_rates) {
    Traits traits = {0};
    traits.count = model_fitted(model, traits.parameters);
    for (size_t k = 0; k < traits.count; k++) {
        const Parameter *parameter = &model->parameters[traits.parameters[k]];
        traits.lines[k] = real_line_of(parameter->range, parameter->prior);
    }
    traits.paired = pair_rates && find_trait(&traits, model, "alpha_pos", &traits.mean) &&
                    find_trait(&traits, model, "alpha_neg", &traits.difference);
    return traits;
}

const char *traits_name(const Traits *traits, const Model *model, size_t trait) {
    if (traits->paired && (trait == traits->mean || trait == traits->difference)) {
        return trait == traits->mean ? LOGIT_MEAN : LOGIT_DIFFERENCE;
    }
    return model->parameters[traits->parameters[trait]].name;
}

Parameters traits_parameters(const Traits *traits, const Model *model, const double *point) {
    Doubles lanes[MAX_TRAITS];
    Doubles slopes[MAX_TRAITS];
    for (size_t k = 0; k < traits->count; k++) {
        lanes[k] = doubles_of(point[k]);
    }
    traits_values(traits, lanes, lanes, slopes);
    Parameters parameters = model_fixed(model);
    for (size_t k = 0; k < traits->count; k++) {
        parameters.of[traits->parameters[k]] = lanes[k][0];
    }
    return parameters;
}

bool traits_direction(const Traits *traits, const Model *model, const char *name,
                      double direction[MAX_TRAITS], Error *err) {
    memset(direction, 0, MAX_TRAITS * sizeof *direction);
    if (traits->paired && (strcmp(name, "alpha") == 0 || strcmp(name, "bias") == 0)) {
        direction[strcmp(name, "alpha") == 0 ? traits->mean : traits->difference] = 1;
        return true;
    }
    size_t trait;
    if (!find_trait(traits, model, name, &trait)) {
        OWNED_BY(names_free) Names names = {0};
        for (size_t k = 0; k < traits->count; k++) {
            names_add(&names, model->parameters[traits->parameters[k]].name);
        }
        return FAIL_USAGE(err, "'%s' is not a fitted parameter; give one of %s%s", name,
                          traits->paired ? "alpha, bias, " : "", names_join(&names));
    }
    Doubles shift[MAX_TRAITS] = {0};
    shift[trait] = doubles_of(1);
    traits_from_positions(traits, shift);
    for (size_t k = 0; k < traits->count; k++) {
        direction[k] = shift[k][0];
    }
    return true;
}
