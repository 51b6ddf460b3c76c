#include "simulate/learner_plan.h"

#include "base/memory.h"
#include "formats/reader.h"

#include <float.h>

static bool read_value(const Table *fits, size_t row, const char *name, double max, double *value,
                       Error *err) {
    size_t column;
    if (!table_find(fits, name, &column, err)) {
        return false;
    }
    *value = fits->columns[column].cells[row];
    return (*value >= 0 && *value <= max) ||
           FAIL(err, "row %zu: %s is missing or out of range", row + 1, name);
}

static bool read_stage(const Table *fits, size_t row, FittedStage *stage, Error *err) {
    double first = 0;
    double last = 0;
    bool ok =
        read_value(fits, row, "alpha_pos", 1, &stage->learner.alpha_pos, err) &&
        read_value(fits, row, "alpha_neg", 1, &stage->learner.alpha_neg, err) &&
        read_value(fits, row, "beta", DBL_MAX, &stage->learner.beta, err) &&
        (fits->row_count == 1 || (read_value(fits, row, "first_trial", DBL_MAX, &first, err) &&
                                  read_value(fits, row, "last_trial", DBL_MAX, &last, err)));
    stage->centre = (first + last) / 2;
    return ok;
}

static bool read_stages(LearnerPlan *plan, const Table *fits, Error *err) {
    plan->stage_count = fits->row_count;
    plan->stages = NEW(FittedStage, fits->row_count);
    for (size_t row = 0; row < fits->row_count; row++) {
        if (!read_stage(fits, row, &plan->stages[row], err)) {
            return false;
        }
        if (row > 0 && plan->stages[row].centre <= plan->stages[row - 1].centre) {
            return FAIL(err,
                        "row %zu does not follow the one before; give the stages of one animal",
                        row + 1);
        }
    }
    return fits->row_count > 0 || FAIL(err, "it has no fits");
}

bool learner_plan_prepare(LearnerPlan *plan, Error *err) {
    if (plan->alpha_pos.count > 2 || plan->alpha_neg.count > 2 || plan->beta.count > 2) {
        return FAIL_USAGE(err, "a parameter is one value, or FIRST,LAST for a drift");
    }
    if (!plan->fits_path) {
        return true;
    }
    OWNED_BY(table_free) Table fits = {0};
    return table_file_read(plan->fits_path, &fits, err) &&
           (read_stages(plan, &fits, err) || FAIL_WITHIN(err, "%s", plan->fits_path));
}

/* As qlearn does for its trial-wise values: the stage whose centre is nearest. */
static BanditLearner nearest_stage(const LearnerPlan *plan, size_t trial) {
    const FittedStage *stage = plan->stages;
    while (stage + 1 < plan->stages + plan->stage_count &&
           (double)trial + 1 > (stage[0].centre + stage[1].centre) / 2) {
        stage++;
    }
    return stage->learner;
}

static double along(const Numbers *ends, double fraction) {
    return ends->items[0] + fraction * (ends->items[ends->count - 1] - ends->items[0]);
}

BanditLearner learner_plan_at(const LearnerPlan *plan, BanditLearner drawn, size_t trial,
                              size_t trial_count) {
    if (plan->stage_count > 0) {
        return nearest_stage(plan, trial);
    }
    if (plan->draw != DRAW_NONE) {
        return drawn;
    }
    double fraction = (double)trial / fmax(1, (double)trial_count - 1);
    return (BanditLearner){along(&plan->alpha_pos, fraction), along(&plan->alpha_neg, fraction),
                           along(&plan->beta, fraction)};
}
