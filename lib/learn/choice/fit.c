#include "learn/choice/fit.h"

#include "base/memory.h"
#include "learn/choice/objective.h"
#include "learn/choice/scan.h"

#include <math.h>

bool fit_is_possible(const ChoiceModel *model, size_t scored_count) {
    enum { TRIALS_PER_PARAMETER = 3 };
    return scored_count >= TRIALS_PER_PARAMETER * model_fitted(model, NULL);
}

static ChoiceFit fit_at(const Objective *objective, const Position *position) {
    ChoiceFit fit = {.parameters = objective_parameters(objective, position)};
    fit.nll = likelihood_at(objective->likelihood, &fit.parameters);
    fit.nlpp = fit.nll + objective_penalty(objective, &fit.parameters);
    return fit;
}

typedef struct {
    Expansion found[2 * MAX_STARTS];
    size_t count;
    size_t best;
    double largest_beta; /* among the starts */
} Minima;

static void search(const Objective *objective, ScanDetail detail, Minima *minima) {
    Start starts[MAX_STARTS];
    size_t count = scan_for_starts(objective->likelihood, detail, starts);
    for (size_t i = 0; i < count; i++, minima->count++) {
        Position start = objective_position(objective, &starts[i].parameters);
        Expansion *minimum = &minima->found[minima->count];
        *minimum = objective_minimise(objective, start, minima->found, minima->count);
        if (minimum->value < minima->found[minima->best].value) {
            minima->best = minima->count;
        }
        minima->largest_beta = fmax(minima->largest_beta, starts[i].parameters.of[BETA]);
    }
}

ChoiceFit fit_globally(Likelihood *likelihood) {
    Objective objective = objective_of(likelihood, OBJECTIVE_NLPP);
    if (objective.count == 0) {
        return fit_at(&objective, &(Position){0});
    }
    Minima minima;
    minima.count = minima.best = 0;
    minima.largest_beta = 0;
    search(&objective, SCAN_COARSE, &minima);
    /* Hollows are narrow where beta is large, and a flat prior does nothing to rule those out. */
    const ChoiceModel *model = likelihood->learner.model;
    const double large = 25 / model->reward_scale;
    if (minima.largest_beta > large || model->priors[BETA].family == PRIOR_FLAT) {
        search(&objective, SCAN_FINE, &minima);
    }
    return fit_at(&objective, &minima.found[minima.best].position);
}

ChoiceFit fit_locally(Likelihood *likelihood, const Parameters *start) {
    Objective objective = objective_of(likelihood, OBJECTIVE_NLPP);
    Expansion minimum =
        objective_minimise(&objective, objective_position(&objective, start), NULL, 0);
    return fit_at(&objective, &minimum.position);
}

/* A copy that scores only the trials inside, or only those outside, a block of ranks. */
static ChoiceSequence split(ChoiceSequence sequence, size_t first, size_t end, bool inside) {
    ChoiceSequence copy = sequence_copy(sequence);
    for (size_t t = 0, rank = 0; t < copy.count; t++) {
        if (copy.trials[t].scored) {
            copy.trials[t].scored = (rank >= first && rank < end) == inside;
            rank++;
        }
    }
    return copy;
}

static double score_block(const ChoiceModel *model, ChoiceData data, size_t first, size_t end) {
    OWNED_BY(sequence_free) ChoiceSequence others = split(data.sequence, first, end, false);
    OWNED_BY(sequence_free) ChoiceSequence block = split(data.sequence, first, end, true);
    OWNED_BY(likelihood_free) Likelihood training;
    OWNED_BY(likelihood_free) Likelihood test;
    likelihood_init(&training, model, (ChoiceData){others, data.before});
    likelihood_init(&test, model, (ChoiceData){block, data.before});
    if (!fit_is_possible(model, training.scored_count)) {
        return NAN;
    }
    ChoiceFit fit = fit_globally(&training);
    return likelihood_at(&test, &fit.parameters);
}

double fit_held_out(const ChoiceModel *model, ChoiceData data, size_t fold_count) {
    size_t count = sequence_scored_count(data.sequence);
    fold_count = size_min(fold_count, count);
    double nll = 0;
    for (size_t fold = 0; fold < fold_count; fold++) {
        nll += score_block(model, data, fold * count / fold_count, (fold + 1) * count / fold_count);
    }
    return nll;
}
