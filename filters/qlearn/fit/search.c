#include "qlearn/fit/search.h"

#include "base/memory.h"
#include "qlearn/fit/scoring.h"

#define STARTS 16
#define TOL 0.002
#define MARGIN 0.3
#define FLAT 4
#define MORE 8
#define STEPS 40
#define FACE 0.15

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

static bool is_flat(const Objective *objective, size_t axis) {
    const Model *model = objective->sequence->model;
    return model->parameters[objective->parameters[axis]].prior.family == PRIOR_FLAT;
}

/* Start number `index`, from Kronecker's sequence: the fractional parts of multiples of irrational
 * numbers, here the powers of the root of x^(n + 1) = x + 1. */
typedef struct {
    double strides[MAX_VARIABLES];
    Interval spans[MAX_VARIABLES];
    size_t taken;
} Starts;

static Starts starts_of(const Objective *objective) {
    /* Rates matter by their logarithm down to about a thousandth. */
    static const Interval likely[] = {
        [KIND_SHARE] = {-6, 3.5}, [KIND_GAIN] = {0, 3.5}, [KIND_OFFSET] = {-1.5, 1.5}};
    Starts starts = {0};
    double root = 1.5;
    for (int i = 0; i < 8; i++) {
        root = pow(1 + root, 1 / ((double)objective->count + 1));
    }
    for (size_t i = 0; i < objective->count; i++) {
        const SearchAxis *axis = &objective->axes[i];
        Interval span = likely[axis->kind];
        span.to += axis->kind == KIND_GAIN && is_flat(objective, i) ? 2 : 0;
        span = (Interval){clamp(span.from, axis->box), clamp(span.to, axis->box)};
        if (axis->kind == KIND_SHARE && is_flat(objective, i)) { /* some start on each wall */
            const double margin = FACE * (span.to - span.from);
            span = (Interval){span.from - margin, span.to + margin / 2};
        }
        starts.spans[i] = span;
        starts.strides[i] = (i > 0 ? starts.strides[i - 1] : 1) / root;
    }
    return starts;
}

static void start_lane(Scoring *scoring, size_t lane, Starts *starts) {
    const Objective *objective = scoring->objective;
    Coordinates position;
    for (size_t i = 0; i < objective->count; i++) {
        const double turns = 0.5 + (double)starts->taken * starts->strides[i];
        const Interval span = starts->spans[i];
        position.at[i] = clamp(span.from + (turns - floor(turns)) * (span.to - span.from),
                               objective->axes[i].box);
    }
    starts->taken++;
    scoring_start(scoring, lane, &position);
}

/* More parameters leave more room for minima, and so does a prior that rules nothing out. Each
 * minimum that is found near the lowest suggests that there are more. */
static size_t starts_wanted(const Search *search, const Objective *objective) {
    bool any_flat = false;
    for (size_t i = 0; i < objective->count; i++) {
        any_flat |= is_flat(objective, i);
    }
    size_t rivals = 0;
    while (rivals + 1 < search->count &&
           search->minima[rivals + 1].cost < search->minima[0].cost + 4) {
        rivals++;
    }
    const size_t doublings = size_min(size_max(objective->count, 3) - 3, 3);
    return (size_t)((STARTS + MORE * (double)size_min(rivals, 6)) * (any_flat ? FLAT : 1))
           << doublings;
}

/* Whether a lane's descent is over. */
static bool review(Search *search, const Scoring *scoring, size_t lane, size_t steps,
                   double lowest) {
    const Objective *objective = scoring->objective;
    Visit visit;
    visit.cost = scoring->here.cost.at[lane];
    for (size_t i = 0; i < objective->count; i++) {
        visit.position.at[i] = scoring->here.positions[i].at[lane];
    }
    if (visit.cost < lowest + TRAIL_HEIGHT && visit.cost == scoring->next.cost.at[lane]) {
        add_to_trail(search, objective->count, &visit);
    }
    if (visit.cost == INFINITY ||
        objective_joins(objective, &visit.position, visit.cost, search->minima, search->count)) {
        return true;
    }
    if (scoring->gain.at[lane] > TOL && (double)steps < STEPS) {
        return false;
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
        const size_t wanted = starts_wanted(search, objective);
        for (size_t lane = 0; lane < LANES && starts.taken < wanted; lane++) {
            if (!(busy >> lane & 1)) {
                start_lane(&scoring, lane, &starts);
                steps[lane] = 0;
                busy |= 1U << lane;
            }
        }
    }
}

/* Refines each minimum that could, once exact, be the lowest. */
static void refine(Search *search, const Objective *objective) {
    Visit rough[MAX_MINIMA];
    const size_t count = search->count;
    memcpy(rough, search->minima, count * sizeof *rough);
    search->count = 0;
    size_t k = 0;
    for (; k < count && (search->count == 0 || rough[k].cost < rough[0].cost + MARGIN); k++) {
        Expansion expansion;
        expansion.position = rough[k].position;
        objective_minimise(objective, &expansion, search->minima, search->count);
        if (isfinite(expansion.value)) {
            add_minimum(search, objective, &(Visit){expansion.position, expansion.value});
        }
    }
    for (; k < count; k++) {
        rough[k].cost = fmax(rough[k].cost, search->minima[0].cost);
        add_minimum(search, objective, &rough[k]);
    }
}

void search_run(Search *search, const Objective *objective) {
    descend(search, objective);
    refine(search, objective);
}

void search_free(Search *search) {
    free(search->trail);
}
