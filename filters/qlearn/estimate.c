#include "qlearn/estimate.h"

#include "base/memory.h"
#include "learn/choice/posterior.h"

FitEstimate estimate_unfitted(const Subject *subject, size_t stage, Window window) {
    FitEstimate estimate = {.stage = stage,
                            .window = window,
                            .fit = {.nll = NAN, .nlpp = NAN},

                            .log_evidence = NAN,
                            .nll_held_out = NAN};
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        estimate.fit.parameters.of[p] = NAN;
    }
    estimate.intervals = extremes_of(&estimate.fit.parameters);
    size_t judged = 0;
    size_t right = 0;
    for (size_t t = window.first; t < window.end; t++) {
        const ChoiceTrial *trial = &subject->sequence.trials[t];
        estimate.scored_count += trial->scored;
        judged += trial->scored && subject->sources[t].correct != NO_ARM;
        right += trial->scored && subject->sources[t].correct == trial->choice;
    }
    estimate.accuracy = judged > 0 ? (double)right / (double)judged : NAN;
    return estimate;
}

/* Curvature at the peak describes a narrow posterior well, and the scan a broad or split one. */
static void add_uncertainty(FitEstimate *estimate, Likelihood *likelihood) {
    Posterior posterior = posterior_near(likelihood, &estimate->fit.parameters);
    estimate->log_evidence = posterior.log_evidence;
    if (posterior.found) {
        estimate->intervals = estimate->fit.rivals;
        posterior_extend(&posterior, likelihood->learner.model, &estimate->intervals);
    }
}

FitEstimate estimate_window(const ChoiceSettings *settings, const Subject *subject, size_t stage,
                            Window window, WindowCutter *cutter, ChoiceLearner *after) {
    const ChoiceModel *model = cutter->carried.model;
    FitEstimate estimate = estimate_unfitted(subject, stage, window);
    estimate.fitted = fit_is_possible(model, estimate.scored_count);
    if (!estimate.fitted) {
        return estimate;
    }
    ChoiceData data = cutter_cut(cutter, subject->sequence, window);
    OWNED_BY(likelihood_free) Likelihood likelihood;
    likelihood_init(&likelihood, model, data);
    estimate.fit = fit_globally(&likelihood);
    add_uncertainty(&estimate, &likelihood);
    if (settings->folds > 0) {
        estimate.nll_held_out = fit_held_out(model, data, (size_t)settings->folds);
    }
    if (after) {
        learner_set(after, &estimate.fit.parameters);
        if (data.before) {
            learner_inherit(after, data.before);
        }
        learner_run(after, data.sequence, NULL);
    }
    cutter_carry(cutter, &estimate.fit.parameters);
    return estimate;
}
