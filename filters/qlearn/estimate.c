#include "qlearn/estimate.h"

#include "base/memory.h"
#include "qlearn/fit/fit.h"
#include "qlearn/fit/profile.h"

static double accuracy_of(const Model *model, const Trials *trials, Window window) {
    size_t judged = 0;
    size_t right = 0;
    for (size_t t = window.first; t < window.end; t++) {
        const Trial *trial = &trials->items[t];
        if (trial->kind == TRIAL_SCORED && trial->correct > 0) {
            const Cell correct = model->sets[model->arms].members[trial->correct - 1];
            judged++;
            right += field_of_cell(correct) == trials_fields(trials, t)[model->choice];
        }
    }
    return judged > 0 ? (double)right / (double)judged : NAN;
}

/* A number that is reported has no chance level. */
static double chance_nll(const Model *model, const Trials *trials, Window window) {
    double nll = 0;
    for (size_t i = 0; i < model->score_count; i++) {
        const Score *score = &model->scores[i];
        size_t count = 0;
        for (size_t t = window.first; t < window.end; t++) {
            count += trials->items[t].kind == TRIAL_SCORED &&
                     !isnan(trials_fields(trials, t)[score->field]);
        }
        const size_t options = score->set == NO_INDEX ? 2 : model->sets[score->set].count;
        nll += score->kind == SCORE_NORMAL ? NAN : (double)count * log((double)options);
    }
    return nll;
}

FitEstimate estimate_unfitted(const Model *model, const Trials *trials, size_t stage,
                              Window window) {
    FitEstimate estimate = {.stage = stage,
                            .window = window,
                            .scored_count = trials_scored_count(trials, window),
                            .accuracy = accuracy_of(model, trials, window),
                            .nll_chance = chance_nll(model, trials, window),
                            .nll = NAN,
                            .nlpp = NAN,
                            .log_evidence = NAN,
                            .nll_held_out = NAN};
    for (size_t q = 0; q < model->quantity_count; q++) {
        estimate.values[q] = estimate.intervals[q].from = estimate.intervals[q].to = NAN;
    }
    return estimate;
}

/* Curvature at the peak describes a narrow posterior well, profiles a skewed one, and the search a
 * split one. */
static void add_uncertainty(FitEstimate *estimate, const Sequence *sequence, const ModelFit *fit,
                            const Interval *rivals) {
    const size_t size = sequence->model->quantity_count * sizeof *rivals;
    if (model_fitted(sequence->model, NULL) == 0) {
        memcpy(estimate->intervals, rivals, size);
        return;
    }
    Posterior posterior;
    posterior_near(&posterior, sequence, &estimate->parameters);
    if (posterior.found) {
        memcpy(estimate->intervals, rivals, size);
        posterior_extend(&posterior, estimate->intervals);
        profile_extend(&posterior, fit, estimate->intervals);
    }
}

FitEstimate estimate_window(const Study *study, const Trials *trials, size_t stage, Window window,
                            WindowCutter *cutter, Mixture **mixture) {
    const QlearnSettings *settings = study->settings;
    const Model *model = study->model;
    FitEstimate estimate = estimate_unfitted(model, trials, stage, window);
    estimate.fitted = fit_is_possible(model, estimate.scored_count);
    if (!estimate.fitted) {
        return estimate;
    }
    OWNED_BY(sequence_free) Sequence sequence = cutter_cut(cutter, trials, window);
    Interval rivals[MAX_QUANTITIES];
    const ModelFit fit = fit_globally(&sequence, rivals);
    estimate.parameters = fit.parameters;
    estimate.nll = fit.nll;
    estimate.nlpp = fit.nlpp;
    model_quantities(model, &fit.parameters, 1, estimate.values);
    add_uncertainty(&estimate, &sequence, &fit, rivals);
    if (!settings->skips_evidence) {
        estimate.log_evidence =
            log_marginal_likelihood(&study->integrator, &sequence, &fit, mixture);
    }
    if (settings->folds > 0) {
        estimate.nll_held_out = fit_held_out(&sequence, trials, window, (size_t)settings->folds);
    }
    return estimate;
}
