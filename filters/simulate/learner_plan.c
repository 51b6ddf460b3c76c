#include "simulate/learner_plan.h"

#include "base/memory.h"
#include "formats/reader.h"
#include "model/likelihood.h"

static bool make_model(LearnerPlan *plan, const Table *fits, Error *err) {
    ModelSettings *settings = &plan->settings;
    settings->recipe.model = plan->draw == DRAW_ONE_RATE ? "one-rate" : "two-rate";
    settings->recipe.q0 = plan->q0 == 0 ? NULL : intern_format("%.17g", plan->q0);
    settings->design = (TaskDesign){"choice", "reward"};
    names_split(&settings->design.arms, "S+,S-", ',');
    if (!player_load(&plan->player, settings, fits, err)) {
        return false;
    }
    Model *model = plan->player.model = model_new(&plan->player.text, &settings->design, NULL, err);
    if (!model) {
        return false;
    }
    if (model->score_count > 1 || model->scores[0].set != model->arms || model->arms == NO_INDEX) {
        return FAIL(err, "%s cannot play the pigeon task; use simulate task", model->name);
    }
    return model_compile(model, KERNEL_STEP, err);
}

static bool follow_fits(LearnerPlan *plan, const Table *fits, Error *err) {
    bool ok = fits->row_count > 0 ? make_model(plan, fits, err) : FAIL(err, "it has no fits");
    for (size_t row = 0; ok && row < fits->row_count; row++) {
        ok = stages_add(&plan->stages, plan->player.model, fits, row, err);
    }
    return ok;
}

bool learner_plan_prepare(LearnerPlan *plan, Error *err) {
    if (plan->alpha_pos.count > 2 || plan->alpha_neg.count > 2 || plan->beta.count > 2) {
        return FAIL_USAGE(err, "a parameter is one value, or FIRST,LAST for a drift");
    }
    OWNED_BY(table_free) Table fits = {0};
    if (!plan->fits_path) {
        return make_model(plan, &fits, err);
    }
    return table_file_read(plan->fits_path, &fits, err) &&
           (follow_fits(plan, &fits, err) || FAIL_WITHIN(err, "%s", plan->fits_path));
}

static double along(const Numbers *ends, double fraction) {
    return ends->items[0] + fraction * (ends->items[ends->count - 1] - ends->items[0]);
}

void learner_plan_at(const LearnerPlan *plan, const Parameters *drawn, size_t trial,
                     size_t trial_count, Parameters *parameters) {
    if (plan->stages.count > 0) {
        *parameters = *stages_at(&plan->stages, trial);
    } else if (plan->draw != DRAW_NONE) {
        *parameters = *drawn;
    } else {
        double fraction = (double)trial / fmax(1, (double)trial_count - 1);
        const Numbers *in_order[] = {&plan->alpha_pos, &plan->alpha_neg, &plan->beta};
        for (size_t p = 0; p < COUNT_OF(in_order); p++) {
            parameters->of[p] = along(in_order[p], fraction);
        }
    }
}
