/* The parts of model.h that need the model's code. */
#include "base/memory.h"
#include "model/code/code.h"
#include "model/language/translate.h"

Model *model_new(const ModelText *text, const TaskDesign *design, const Table *table, Error *err) {
    Model *model = NEW(Model, 1);
    model->name = text->name;
    model->text = text;
    model->code = NEW(Code, 1);
    model->arms = model->choice = model->reward = model->unchosen = NO_INDEX;
    if (!model_translate(model, design, table, err) || !model_scale(model, (Interval){0, 1}, err)) {
        model_free(model);
        return NULL;
    }
    return model;
}

void model_free(Model *model) {
    if (!model) {
        return;
    }
    Code *code = model->code;
    for (size_t kind = 0; kind < KERNEL_KINDS; kind++) {
        loop_free(&code->routines[kind].loop);
    }
    listing_free(&code->start);
    listing_free(&code->step);
    listing_free(&code->learn);
    listing_free(&code->quantities);
    listing_free(&code->declared);
    listing_free(&code->inputs);
    recurrence_free(&code->recurrence);
    free(code->givens);
    free(code);
    for (size_t i = 0; i < model->set_count; i++) {
        free(model->sets[i].members);
    }
    free(model->sets);
    free(model->fields);
    names_free(&model->output_names);
    free(model);
}

/* The default prior of an inverse temperature has a scale of 5, and an ordinary one is about 1. */
static void classify(Parameter *parameter) {
    const Interval range = parameter->range;
    const Prior prior = parameter->prior;
    const bool is_bounded = isfinite(range.from) && isfinite(range.to);
    parameter->centre = clamp(prior.family == PRIOR_NORMAL ? prior.a : 0, range);
    parameter->unit = prior.family == PRIOR_NORMAL ? prior.b / 2 : 1;
    if (prior.family == PRIOR_GAMMA) {
        parameter->kind = KIND_GAIN;
        parameter->unit = prior.a * prior.b / 6;
    } else if (prior.family == PRIOR_NORMAL) {
        const bool is_narrow = is_bounded && range.to - range.from < 4 * prior.b;
        parameter->kind = is_narrow ? KIND_SHARE : KIND_OFFSET;
    } else if (is_bounded) {
        parameter->kind = KIND_SHARE;
    } else {
        parameter->kind = isfinite(range.from) ? KIND_GAIN : KIND_OFFSET;
    }
}

bool model_scale(Model *model, Interval rewards, Error *err) {
    Code *code = model->code;
    model->reward_scale = code->givens[GIVEN_REWARD_SCALE] = fmax(-rewards.from, rewards.to);
    code->givens[GIVEN_REWARD_MIN] = rewards.from;
    code->givens[GIVEN_REWARD_MAX] = rewards.to;
    OWNED Lanes *slots = NEW_ALIGNED(Lanes, code->declared.count);
    listing_run(&code->declared, (Leaves[LEAF_KINDS]){[OP_GIVEN] = leaves_shared(code->givens)}, 1,
                slots);
    for (size_t p = 0; p < model->parameter_count; p++) {
        double declared[DECLARED_COUNT];
        for (size_t i = 0; i < DECLARED_COUNT; i++) {
            declared[i] = listing_result(&code->declared, slots, p * DECLARED_COUNT + i)->at[0];
        }
        Parameter *parameter = &model->parameters[p];
        parameter->range = (Interval){declared[DECLARED_FROM], declared[DECLARED_TO]};
        parameter->prior =
            (Prior){parameter->declared_family, declared[DECLARED_A], declared[DECLARED_B]};
        parameter->fitted = true;
        const char *fault = parameter->range.from < parameter->range.to
                                ? prior_fault(parameter->prior, parameter->range)
                                : "needs a range whose first end is the lower";
        if (fault) {
            return FAIL_USAGE(err, "%s: the prior of %s %s", parameter->place, parameter->name,
                              fault);
        }
        classify(parameter);
    }
    return true;
}

void model_quantities(const Model *model, const Parameters *points, size_t count, double *values) {
    const Listing *listing = &model->code->quantities;
    OWNED Lanes *slots = memory_aligned(listing->count, sizeof(Lanes));
    for (size_t first = 0; first < count; first += LANES) {
        const size_t lane_count = size_min(LANES, count - first);
        const Leaves leaves[LEAF_KINDS] = {[OP_PARAMETER] = {points[first].of, 1, MAX_PARAMETERS},
                                           [OP_GIVEN] = leaves_shared(model->code->givens)};
        listing_run(listing, leaves, lane_count, slots);
        for (size_t lane = 0; lane < lane_count; lane++) {
            for (size_t q = 0; q < model->quantity_count; q++) {
                *values++ = listing_result(listing, slots, q)->at[lane];
            }
        }
    }
}
