#include "qlearn/cohort/effects.h"

#include "base/memory.h"
#include "cli/options.h"
#include "model/covariate.h"
#include "stats/moments.h"

typedef struct {
    CohortHierarchy *hierarchy;
    const char *parameter;
    const char *column;
    Cell *cells;   /* one for each subject */
    Effect effect; /* all but its name and covariates */
} EffectRequest;

static Effect *add_effect(const EffectRequest *request, const char *name, Error *err) {
    CohortHierarchy *hierarchy = request->hierarchy;
    for (size_t e = 0; e < hierarchy->effect_count; e++) {
        if (hierarchy->effects[e].name == name) {
            error_set(err, ERROR_USAGE, "%s=%s is given twice", request->parameter,
                      request->column);
            return NULL;
        }
    }
    if (hierarchy->effect_count == MAX_EFFECTS) {
        error_set(err, ERROR_DATA, "there may be up to %d effects, and '%s' has too many labels",
                  MAX_EFFECTS, request->column);
        return NULL;
    }
    Effect *effect = &hierarchy->effects[hierarchy->effect_count++];
    *effect = request->effect;
    effect->name = name;
    effect->covariates = NEW(double, hierarchy->subject_count);
    return effect;
}

static bool add_slope(const EffectRequest *request, Error *err) {
    size_t count = request->hierarchy->subject_count;
    Effect *effect =
        add_effect(request, intern_format("%s:%s", request->parameter, request->column), err);
    if (!effect) {
        return false;
    }
    /* Two SDs are the distance between two equal groups, so either coding has much the same prior.
     */
    Moments moments = moments_of(request->cells, count);
    effect->origin = moments_mean(&moments);
    effect->prior_sd /= 2 * sqrt(moments_variance(&moments));
    for (size_t s = 0; s < count; s++) {
        effect->covariates[s] = request->cells[s] - effect->origin;
    }
    return true;
}

static int compare_texts(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static bool add_differences(const EffectRequest *request, Error *err) {
    size_t count = request->hierarchy->subject_count;
    OWNED_BY(names_free) Names labels = {0};
    for (size_t s = 0; s < count; s++) {
        names_add(&labels, cell_name(request->cells[s]));
    }
    qsort(labels.items, count, sizeof *labels.items, compare_texts);
    for (size_t i = 1; i < count; i++) {
        const char *label = labels.items[i];
        if (label == labels.items[i - 1]) {
            continue;
        }
        Effect *effect = add_effect(
            request, intern_format("%s:%s=%s", request->parameter, request->column, label), err);
        if (!effect) {
            return false;
        }
        for (size_t s = 0; s < count; s++) {
            effect->covariates[s] = cell_name(request->cells[s]) == label;
        }
    }
    return true;
}

static bool add_effects_of(const EffectRequest *request, Error *err) {
    size_t count = request->hierarchy->subject_count;
    size_t label_count = 0;
    bool varies = false;
    for (size_t s = 0; s < count; s++) {
        label_count += cell_is_label(request->cells[s]);
        varies |= !cell_equal(request->cells[s], request->cells[0]);
        for (size_t other = 0; other < s && label_count > 0; other++) {
            if (cell_differs_in_case(request->cells[s], request->cells[other])) {
                return FAIL(err, "column '%s' has both '%s' and '%s'; use lower() in derive",
                            request->column, cell_name(request->cells[other]),
                            cell_name(request->cells[s]));
            }
        }
    }
    if (!varies) {
        return FAIL(err, "column '%s' is the same for every subject", request->column);
    }
    if (label_count > 0 && label_count < count) {
        return FAIL(err, "column '%s' has both numbers and labels; recode it with derive",
                    request->column);
    }
    return label_count > 0 ? add_differences(request, err) : add_slope(request, err);
}

static bool add_item(CohortHierarchy *hierarchy, const char *item, const Subjects *subjects,
                     const size_t *members, const Table *trials, Error *err) {
    const Traits *traits = &hierarchy->traits;
    OWNED Cell *cells = NEW(Cell, hierarchy->subject_count);
    EffectRequest request = {hierarchy, .cells = cells, .effect = {.origin = NAN}};
    size_t column;
    if (!option_split(item, "NAME=COL", &request.parameter, &request.column, err) ||
        !traits_direction(traits, subjects->model, request.parameter, request.effect.direction,
                          err) ||
        !table_find(trials, request.column, &column, err)) {
        return false;
    }
    for (size_t k = 0; k < traits->count; k++) {
        if (request.effect.direction[k] != 0) {
            request.effect.prior_sd = traits->lines[k].unit;
        }
    }
    for (size_t s = 0; s < hierarchy->subject_count; s++) {
        if (!subject_covariate(subjects, members[s], trials, column, &cells[s], err)) {
            return false;
        }
    }
    return add_effects_of(&request, err);
}

bool effects_add(CohortHierarchy *hierarchy, const Names *items, const Subjects *subjects,
                 const size_t *members, const Table *trials, Error *err) {
    for (size_t i = 0; i < items->count; i++) {
        if (!add_item(hierarchy, items->items[i], subjects, members, trials, err)) {
            return FAIL_WITHIN(err, "--effects");
        }
    }
    return true;
}

void effects_free(CohortHierarchy *hierarchy) {
    for (size_t e = 0; e < hierarchy->effect_count; e++) {
        free(hierarchy->effects[e].covariates);
    }
}
