#include "qlearn/fit/search.h"

#include "base/memory.h"
#include "qlearn/fit/scoring.h"
#include "qlearn/fit/starts.h"

/* Keeps the minima in order, and drops any that the new one makes redundant. */
static void add_minimum(Search *search, const Objective *objective, const Visit *visit) {
    if (objective_joins(objective, &visit->position, visit->cost, search->minima, search->count)) {
        return;
    }
    size_t kept = 0;
    for (size_t k = 0; k < search->count; k++) {
        const Visit *other = &search->minima[k];
        if (!objective_joins(objective, &other->position, other->cost, visit, 1)) {
            search->minima[kept++] = *other;
        }
    }
    size_t place = kept;
    for (; place > 0 && search->minima[place - 1].cost > visit->cost; place--) {
        if (place < MAX_MINIMA) {
            search->minima[place] = search->minima[place - 1];
        }
    }
    if (place < MAX_MINIMA) {
        search->minima[place] = *visit;
    }
    search->count = size_min(kept + 1, MAX_MINIMA);
}

static void add_to_trail(Search *search, size_t count, const Visit *visit) {
    RESERVE(search->trail, search->trail_capacity, size_max(search->trail_size + 1 + count, 1024));
    search->trail[search->trail_size++] = visit->cost;
    for (size_t i = 0; i < count; i++) {
        search->trail[search->trail_size++] = visit->position.at[i];
    }
}

static size_t rival_count(const Search *search) {
    const double height = 4;
    size_t count = 0;
    for (size_t k = 1; k < search->count; k++) {
        count += search->minima[k].cost < search->minima[0].cost + height;
    }
    return count;
}

static void start_lane(Scoring *scoring, size_t lane, Starts *starts) {
    const Coordinates position = starts_take(starts);
    scoring_start(scoring, lane, &position);
}

/* Whether a lane's descent is over. */
static bool review(Search *search, const Scoring *scoring, size_t lane, size_t steps,
                   double lowest) {
    enum { MOST_STEPS = 40 };
    const double tolerance = 5e-4;
    const Objective *objective = scoring->objective;
    Visit visit;
    visit.cost = scoring->here.cost.at[lane];
    Coordinates next;
    for (size_t i = 0; i < objective->count; i++) {
        visit.position.at[i] = scoring->here.positions[i].at[lane];
        next.at[i] = scoring->next.positions[i].at[lane];
    }
    if (visit.cost < lowest + TRAIL_HEIGHT && visit.cost == scoring->next.cost.at[lane]) {
        add_to_trail(search, objective->count, &visit);
    }
    if (visit.cost == INFINITY ||
        objective_joins(objective, &visit.position, visit.cost, search->minima, search->count)) {
        return true;
    }
    if (scoring->gain.at[lane] > tolerance && steps < MOST_STEPS) {
        return objective_joins(objective, &next, visit.cost, search->minima, search->count);
    }
    add_minimum(search, objective, &visit);
    return true;
}

static void descend(Search *search, const Objective *objective) {
    Scoring scoring;
    Starts starts = starts_of(objective);
    size_t steps[LANES] = {0};
    unsigned busy = (1U << LANES) - 1;
    double lowest = INFINITY;
    scoring.objective = objective;
    for (size_t lane = 0; lane < LANES; lane++) {
        start_lane(&scoring, lane, &starts);
    }
    while (busy) {
        scoring_step(&scoring);
        for (size_t lane = 0; lane < LANES; lane++) {
            lowest = busy >> lane & 1 ? fmin(lowest, scoring.here.cost.at[lane]) : lowest;
            if (busy >> lane & 1 && review(search, &scoring, lane, ++steps[lane], lowest)) {
                busy &= ~(1U << lane);
            }
        }
        const size_t wanted = starts_wanted(&starts, rival_count(search));
        for (size_t lane = 0; lane < LANES && starts.taken < wanted; lane++) {
            if (!(busy >> lane & 1)) {
                start_lane(&scoring, lane, &starts);
                steps[lane] = 0;
                busy |= 1U << lane;
            }
        }
    }
}

static void refine_from(Search *search, const Objective *objective, Coordinates position) {
    Expansion expansion;
    expansion.position = position;
    objective_minimise(objective, &expansion, search->minima, search->count);
    if (isfinite(expansion.value)) {
        add_minimum(search, objective, &(Visit){expansion.position, expansion.value});
    }
}

/* Refines each minimum that could, once exact, be the lowest. */
static void refine(Search *search, const Objective *objective) {
    const double doubt = 0.3; /* how much a rough descent may have left to gain */
    Visit rough[MAX_MINIMA];
    const size_t count = search->count;
    memcpy(rough, search->minima, count * sizeof *rough);
    search->count = 0;
    size_t k = 0;
    for (; k < count && (search->count == 0 || rough[k].cost < rough[0].cost + doubt); k++) {
        refine_from(search, objective, rough[k].position);
    }
    for (; k < count; k++) {
        rough[k].cost = fmax(rough[k].cost, search->minima[0].cost);
        add_minimum(search, objective, &rough[k]);
    }
}

enum { MAX_OPTIONAL = 3 };

/* The axes of habits and weights that have no prior, so that at zero they give a simpler model
 * whose likelihood this one's must match. */
static size_t find_optional(const Objective *objective, size_t axes[MAX_OPTIONAL]) {
    size_t count = 0;
    for (size_t i = 0; i < objective->count && count < MAX_OPTIONAL; i++) {
        const Parameter *parameter = objective_parameter(objective, i);
        if (parameter->prior.family == PRIOR_FLAT && clamp(0, parameter->range) == 0 &&
            (parameter->is_habit || parameter->kind == KIND_OFFSET)) {
            axes[count++] = i;
        }
    }
    return count;
}

/* Searches each simpler model just as it would be searched alone, and goes on from its optimum. A
 * bit of `held` stands for each optional axis that is held at zero. */
void search_run(Search *search, const Objective *objective) {
    size_t optional[MAX_OPTIONAL];
    const size_t count = find_optional(objective, optional);
    Parameters optima[1 << MAX_OPTIONAL];
    for (unsigned held = 1U << count; held-- > 0;) {
        Objective nested = *objective;
        for (size_t i = count; i-- > 0;) {
            if (held >> i & 1) {
                objective_hold(&nested, optional[i], 0);
            }
        }
        search->count = search->trail_size = 0;
        if (nested.count > 0) {
            descend(search, &nested);
            refine(search, &nested);
        }
        for (size_t i = 0; i < count; i++) {
            if (!(held >> i & 1)) {
                refine_from(search, &nested, objective_position(&nested, &optima[held | 1U << i]));
            }
        }
        optima[held] = objective_parameters(&nested, &search->minima[0].position);
    }
}

void search_free(Search *search) {
    free(search->trail);
}
