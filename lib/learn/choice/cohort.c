#include "learn/choice/cohort.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "learn/choice/fit.h"
#include "learn/choice/posterior.h"

#include <math.h>

struct Member {
    Posterior posterior;
    Parameters means;
    Parameters mean_squares;
};

Cohort cohort_start(ChoiceModel *model, const bool *learned, const ChoiceSequence *subjects,
                    size_t subject_count) {
    return (Cohort){.model = model,
                    .learned = learned,
                    .subjects = subjects,
                    .subject_count = subject_count,
                    .members = NEW(struct Member, subject_count)};
}

void cohort_free(Cohort *cohort) {
    free(cohort->members);
}

static void update_member(void *context, size_t index) {
    enum { ROUNDS_PER_SCAN = 25 }; /* the best hollow may change as the priors do */
    const Cohort *cohort = context;
    struct Member *member = &cohort->members[index];
    OWNED_BY(likelihood_free) Likelihood likelihood;
    likelihood_init(&likelihood, cohort->model, (ChoiceData){.sequence = cohort->subjects[index]});
    Parameters start = cohort->rounds % ROUNDS_PER_SCAN == 0 ? fit_globally(&likelihood).parameters
                                                             : member->posterior.centre;
    member->posterior = posterior_near(&likelihood, &start);
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (cohort->learned[p]) {
            posterior_moments(&member->posterior, cohort->model, p, &member->means.of[p],
                              &member->mean_squares.of[p]);
        }
    }
}

/* Returns how far the prior has moved, in units of its SD. */
static double update_prior(Cohort *cohort, Parameter p) {
    double mean = 0;
    double mean_square = 0;
    for (size_t i = 0; i < cohort->subject_count; i++) {
        mean += cohort->members[i].means.of[p] / (double)cohort->subject_count;
        mean_square += cohort->members[i].mean_squares.of[p] / (double)cohort->subject_count;
    }
    double variance = fmax(mean_square - mean * mean, 1e-6 * mean_square);
    ChoiceModel *model = cohort->model;
    model->priors[p] =
        prior_with_moments(model->priors[p].family, model->ranges[p], mean, variance);

    double sd = sqrt(variance);
    double moved = fabs(mean - cohort->means.of[p]) + fabs(sd - cohort->sds.of[p]);
    cohort->means.of[p] = mean;
    cohort->sds.of[p] = sd;
    return moved / sd;
}

bool cohort_improve(Cohort *cohort) {
    const double settled = 1e-3;
    parallel_for(cohort->subject_count, update_member, cohort);
    double moved = 0;
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        moved = cohort->learned[p] ? fmax(moved, update_prior(cohort, p)) : moved;
    }
    return ++cohort->rounds < MAX_COHORT_ROUNDS && moved > settled;
}
