#include "qlearn/fit/fit.h"

#include "base/memory.h"
#include "qlearn/fit/search.h"

bool fit_compile(Model *model, Error *err) {
    for (size_t p = 0; p < model->parameter_count; p++) {
        const Parameter *parameter = &model->parameters[p];
        if (parameter->fitted && !parameter->has_effect) {
            return FAIL_USAGE(err,
                              "%s: %s has no smooth effect on what is scored, so it cannot be "
                              "fitted; does a value that should last need to be a state?",
                              parameter->place, parameter->name);
        }
    }
    return model_compile(model, KERNEL_STEP, err) && model_compile(model, KERNEL_VALUE, err) &&
           (model_fitted(model, NULL) == 0 ||
            (model_compile(model, KERNEL_GRADIENT, err) &&
             model_compile(model, KERNEL_MANY_VALUES | KERNEL_ROUGH, err) &&
             model_compile(model, KERNEL_INFORMATION | KERNEL_ROUGH, err)));
}

bool fit_is_possible(const Model *model, size_t scored_count) {
    enum { TRIALS_PER_PARAMETER = 3 };
    return scored_count >= TRIALS_PER_PARAMETER * model_fitted(model, NULL);
}

void intervals_extend(const Model *model, const Parameters *points, size_t count,
                      Interval *intervals) {
    OWNED double *values = NEW(double, count * model->quantity_count);
    model_quantities(model, points, count, values);
    for (size_t i = 0; i < count; i++) {
        for (size_t q = 0; q < model->quantity_count; q++) {
            const double value = values[i * model->quantity_count + q];
            intervals[q].from = value < intervals[q].from ? value : intervals[q].from;
            intervals[q].to = value > intervals[q].to ? value : intervals[q].to;
        }
    }
}

static void find_rivals(const Search *search, const Objective *objective, const ModelFit *fit,
                        Interval *rivals) {
    const Model *model = objective->sequence->model;
    for (size_t q = 0; q < model->quantity_count; q++) {
        rivals[q] = (Interval){INFINITY, -INFINITY};
    }
    Parameters points[LANES];
    size_t count = 0;
    points[count++] = fit->parameters;
    for (size_t i = 0; i < search->trail_size; i += 1 + objective->count) {
        if (search->trail[i] < fit->nlpp + Z_95 * Z_95 / 2) {
            Coordinates position;
            memcpy(position.at, &search->trail[i + 1], objective->count * sizeof(double));
            points[count++] = objective_parameters(objective, &position);
        }
        if (count == LANES) {
            intervals_extend(model, points, count, rivals);
            count = 0;
        }
    }
    intervals_extend(model, points, count, rivals);
}

ModelFit fit_globally(const Sequence *sequence, Interval *rivals) {
    const Objective objective = objective_of(sequence, OBJECTIVE_NLPP);
    OWNED_BY(search_free) Search search = {0};
    search_run(&search, &objective);
    ModelFit fit = {.parameters = objective_parameters(&objective, &search.minima[0].position)};
    fit.nll = -sequence_log_likelihood(sequence, &fit.parameters);
    fit.nlpp = fit.nll + objective_penalty(&objective, &fit.parameters);
    for (size_t k = 1; k < search.count && k <= MAX_OTHER_OPTIMA; k++) {
        fit.others[k - 1] = objective_parameters(&objective, &search.minima[k].position);
        fit.other_nlpps[fit.other_count++] = search.minima[k].cost;
    }
    if (rivals) {
        find_rivals(&search, &objective, &fit, rivals);
    }
    return fit;
}

double fit_held_out(Sequence *sequence, const Trials *trials, Window window, size_t fold_count) {
    const size_t count = trials_scored_count(trials, window);
    fold_count = size_min(fold_count, count);
    double nll = 0;
    Window block = {window.first, window.first};
    for (size_t fold = 0, rank = 0; fold < fold_count; fold++, block.first = block.end) {
        while (rank < (fold + 1) * count / fold_count) {
            rank += trials->items[block.end++].kind == TRIAL_SCORED;
        }
        sequence_score(sequence, trials, window, block);
        if (!fit_is_possible(sequence->model, sequence->scored_count)) {
            return NAN;
        }
        const ModelFit fit = fit_globally(sequence, NULL);
        sequence_score(sequence, trials, block, NO_TRIALS);
        nll -= sequence_log_likelihood(sequence, &fit.parameters);
    }
    return nll;
}
