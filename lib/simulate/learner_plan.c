#include "simulate/learner_plan.h"

#include "base/memory.h"

#include <math.h>

bool learner_plan_prepare(LearnerPlan *plan, Error *err) {
    if (plan->alpha_pos.count > 2 || plan->alpha_neg.count > 2 || plan->beta.count > 2) {
        return FAIL_USAGE(err, "a parameter is one value, or FIRST,LAST for a drift");
    }
    return true;
}

static double along(const Numbers *ends, double fraction) {
    return ends->items[0] + fraction * (ends->items[ends->count - 1] - ends->items[0]);
}

BanditLearner learner_plan_at(const LearnerPlan *plan, BanditLearner drawn, size_t trial,
                              size_t trial_count) {
    if (plan->draw != DRAW_NONE) {
        return drawn;
    }
    double fraction = (double)trial / fmax(1, (double)trial_count - 1);
    return (BanditLearner){along(&plan->alpha_pos, fraction), along(&plan->alpha_neg, fraction),
                           along(&plan->beta, fraction)};
}
