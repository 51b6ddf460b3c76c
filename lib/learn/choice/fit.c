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
    fit.rivals = extremes_of(&fit.parameters);
    fit.nlpp = fit.nll + objective_penalty(objective, &fit.parameters);
    return fit;
}

typedef struct {
    Scan scan; /* the latest */
    Expansion minima[2 * MAX_STARTS];
    size_t count;
    size_t best;
} Search;

/* Returns the largest beta that it started from. */
static double descend_from_scan(Search *search, const Objective *objective, ScanDetail detail) {
    Parameters starts[MAX_STARTS];
    scan_run(&search->scan, objective->likelihood, detail);
    size_t count = scan_starts(&search->scan, starts);
    double largest_beta = 0;
    for (size_t i = 0; i < count; i++, search->count++) {
        Position start = objective_position(objective, &starts[i]);
        Expansion *minimum = &search->minima[search->count];
        *minimum = objective_minimise(objective, start, search->minima, search->count);
        if (minimum->value < search->minima[search->best].value) {
            search->best = search->count;
        }
        largest_beta = fmax(largest_beta, starts[i].of[BETA]);
    }
    return largest_beta;
}

static void find_rivals(const Search *search, const Objective *objective, ChoiceFit *fit) {
    double ceiling = fit->nlpp + Z_95 * Z_95 / 2;
    scan_extend(&search->scan, ceiling, &fit->rivals);
    for (size_t i = 0; i < search->count; i++) {
        if (search->minima[i].value < ceiling) {
            Parameters rival = objective_parameters(objective, &search->minima[i].position);
            extremes_add(&fit->rivals, &rival);
        }
    }
}

ChoiceFit fit_globally(Likelihood *likelihood) {
    const ChoiceModel *model = likelihood->learner.model;
    Objective objective = objective_of(likelihood, OBJECTIVE_NLPP);
    if (objective.count == 0) {
        return fit_at(&objective, &(Position){0});
    }
    Search search;
    search.count = search.best = 0;
    /* Hollows are narrow where beta is large, and a flat prior does nothing to rule those out. */
    const double large = 25 / model->reward_scale;
    if (descend_from_scan(&search, &objective, SCAN_COARSE) > large ||
        model->priors[BETA].family == PRIOR_FLAT) {
        scan_free(&search.scan);
        descend_from_scan(&search, &objective, SCAN_FINE);
    }
    ChoiceFit fit = fit_at(&objective, &search.minima[search.best].position);
    find_rivals(&search, &objective, &fit);
    scan_free(&search.scan);
    return fit;
}

ChoiceFit fit_locally(Likelihood *likelihood, const Parameters *start) {
    Objective objective = objective_of(likelihood, OBJECTIVE_NLPP);
    objective.tolerance = 1e-4;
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
