/* A few anchors from the shorter list are each tried against every pulse of the longer. A pairing
 * that the next pulses bear out is a seed, and a line is grown from it in both directions. */
#include "align/pulse_match.h"

#include "base/memory.h"

#include <math.h>

enum {
    FEWEST_MATCHED = 5,
    ANCHORS = 24,
    SEED_PULSES = 6, /* after an anchor */
    SEED_HITS = 3,   /* among those */
    /* Growing may visit this many pulses. Only a regular train has enough seeds to use them up. */
    BUDGET_BASE = 20 * 1000 * 1000,
    BUDGET_PER_PULSE = 100,
};

static const double LARGEST_DRIFT = 1000e-6;
static const double FALSE_MATCHES = 1e-4; /* the most that chance may be expected to give */

typedef struct {
    const Pulses *few;
    const Pulses *many;
    double tolerance;
    ptrdiff_t budget;
    ClockLine best; /* from the clock of the few to that of the many */
    ClockLine rival;
    size_t anchor_count;
    size_t first_hits; /* pairings of an anchor that the very next pulse bore out */
} PulseSearch;

typedef struct {
    size_t table;
    size_t recording;
} Pair;

typedef struct {
    size_t count;
    Pair *items;
} PulsePairs;

static size_t distance_between(size_t a, size_t b) {
    return size_max(a, b) - size_min(a, b);
}

/* Adds the pairs on one side of the seed (from, partner), until the lists part ways. */
static void grow(PulseSearch *search, ClockLine *line, size_t from, size_t partner, bool forward) {
    const Pulses *few = search->few;
    const Pulses *many = search->many;
    size_t end = forward ? few->count - 1 : 0;
    size_t near = partner;
    for (size_t i = from; i != end; search->budget--) {
        i = forward ? i + 1 : i - 1;
        Expectation expected = clock_line_expect(line, few->times[i], search->tolerance);
        near = pulses_nearest(many, near, expected.time);
        if (near != partner && fabs(many->times[near] - expected.time) <= expected.reach) {
            clock_line_add(line, few->times[i], many->times[near]);
            from = i;
            partner = near;
        } else if (size_min(distance_between(i, from), distance_between(near, partner)) >
                       BREAK_PULSES ||
                   (forward ? expected.time - expected.reach > many->times[many->count - 1]
                            : expected.time + expected.reach < many->times[0])) {
            return;
        }
    }
}

static bool lies_on(const PulseSearch *search, const ClockLine *line, double time, double offset) {
    return line->count > 0 && fabs(line_fit_at(line, time) - offset) <= 2 * search->tolerance;
}

static void try_seed(PulseSearch *search, size_t anchor, size_t partner) {
    ClockLine line = {0};
    clock_line_add(&line, search->few->times[anchor], search->many->times[partner]);
    grow(search, &line, anchor, partner, true);
    grow(search, &line, anchor, partner, false);

    ClockLine lesser = line;
    if (line.count > search->best.count) {
        lesser = search->best;
        search->best = line;
    }
    if (lesser.count > search->rival.count &&
        !lies_on(search, &search->best, lesser.x_mean, lesser.y_mean)) {
        search->rival = lesser;
    }
}

/* Scores a hit for each pulse that another follows by `gap`, and returns how many did. */
static size_t count_hits(const Pulses *many, double gap, double reach, unsigned char *hits) {
    size_t total = 0;
    const double *times = many->times;
    for (size_t first = 0, later = 1; first < many->count; first++) {
        while (later < many->count && times[later] < times[first] + gap - reach) {
            later++;
        }
        bool hit = later < many->count && times[later] <= times[first] + gap + reach;
        hits[first] += hit;
        total += hit;
    }
    return total;
}

static void try_anchor(PulseSearch *search, size_t anchor) {
    const Pulses *few = search->few;
    const Pulses *many = search->many;
    double time = few->times[anchor];
    OWNED unsigned char *hits = NEW(unsigned char, many->count);
    for (size_t i = anchor + 1; i < few->count && i <= anchor + SEED_PULSES; i++) {
        double gap = few->times[i] - time;
        size_t total = count_hits(many, gap, search->tolerance + LARGEST_DRIFT * gap, hits);
        search->first_hits += i == anchor + 1 ? total : 0;
    }
    search->anchor_count++;
    for (size_t partner = 0; partner < many->count && search->budget > 0; partner++) {
        if (hits[partner] >= SEED_HITS &&
            !lies_on(search, &search->best, time, many->times[partner] - time)) {
            try_seed(search, anchor, partner);
        }
    }
}

static PulseSearch search_lines(const Pulses *few, const Pulses *many, double tolerance) {
    PulseSearch search = {few, many, tolerance,
                          .budget = BUDGET_BASE + BUDGET_PER_PULSE * (ptrdiff_t)many->count};
    size_t places = few->count - SEED_HITS;
    size_t anchors = size_min(ANCHORS, places);
    for (size_t i = 0; i < anchors && search.budget > 0; i++) {
        try_anchor(&search, i * places / anchors);
    }
    return search;
}

/* The same line, seen from the second clock. */
static ClockLine inverse_of(const ClockLine *line) {
    double drift = line_fit_slope(line);
    ClockLine inverse = *line;
    inverse.x_mean = line->x_mean + line->y_mean;
    inverse.y_mean = -line->y_mean;
    inverse.xy = -drift / (1 + drift) * line->xx;
    return inverse;
}

static double residual_of(const Pulses *table, const Pulses *recording, const ClockLine *line,
                          Pair pair) {
    double time = table->times[pair.table];
    return recording->times[pair.recording] - time - line_fit_at(line, time);
}

/* Pairs each pulse with at most one other, and refits the line to the pairs. */
static void pair_up(const Pulses *table, const Pulses *recording, double tolerance, ClockLine *line,
                    PulsePairs *pairs) {
    pairs->count = 0;
    double last_error = 0;
    for (Pair pair = {0}; pair.table < table->count; pair.table++) {
        double time = table->times[pair.table];
        pair.recording = pulses_nearest(recording, pair.recording, time + line_fit_at(line, time));
        double error = fabs(residual_of(table, recording, line, pair));
        bool taken = pairs->count > 0 && pairs->items[pairs->count - 1].recording == pair.recording;
        if (error <= (taken ? last_error : tolerance)) {
            pairs->count += !taken;
            pairs->items[pairs->count - 1] = pair;
            last_error = error;
        }
    }
    *line = (ClockLine){0};
    for (size_t i = 0; i < pairs->count; i++) {
        clock_line_add(line, table->times[pairs->items[i].table],
                       recording->times[pairs->items[i].recording]);
    }
}

/* The first (or last) pulse of each list that falls while the other list is running. */
static Pair overlap_edge(const Pulses *table, const Pulses *recording, const ClockLine *line,
                         bool last) {
    double table_time = table->times[last ? table->count - 1 : 0];
    double recording_time = recording->times[last ? recording->count - 1 : 0];
    ClockLine inverse = inverse_of(line);
    return (Pair){pulses_nearest(table, 0, recording_time + line_fit_at(&inverse, recording_time)),
                  pulses_nearest(recording, 0, table_time + line_fit_at(line, table_time))};
}

/* How many steps lie between two places, in the list that has fewer there. */
static size_t steps_between(Pair from, Pair to) {
    return size_min(distance_between(from.table, to.table),
                    distance_between(from.recording, to.recording));
}

static bool check_unbroken(const Pulses *table, const PulsePairs *pairs, Pair first, Pair last,
                           Error *err) {
    for (size_t i = 0; i <= pairs->count; i++) {
        Pair from = i > 0 ? pairs->items[i - 1] : first;
        Pair to = i < pairs->count ? pairs->items[i] : last;
        if (steps_between(from, to) > BREAK_PULSES) {
            return FAIL(
                err,
                "the pulses do not match from %.3f s to %.3f s of the table, though they do "
                "elsewhere; if a clock jumped, align the parts with --by",
                table->times[from.table], table->times[to.table]);
        }
    }
    return true;
}

static bool fail_poor(const Pulses *table, const Pulses *recording, size_t matched, Error *err) {
    return FAIL(err,
                "poor match: %zu pairs among %zu pulses in the table and %zu in the recording; "
                "check that the files belong together, that times are in seconds, and --tolerance",
                matched, table->count, recording->count);
}

static bool fail_ambiguous(Error *err) {
    return FAIL(err, "ambiguous match: the pulses fit at more than one offset, as evenly spaced "
                     "ones do; use irregular pulses, one edge of each, or a lower --tolerance");
}

/* How often a wrong pairing is borne out by the next pulse. One for each anchor may be right. */
static double chance_of_hit(const PulseSearch *search) {
    size_t wrong = search->first_hits - size_min(search->first_hits, search->anchor_count);
    return (double)(wrong + 1) / (double)(search->anchor_count * search->many->count + 1);
}

/* Chernoff's bound on the binomial tail, times the number of pairings. Two pairs go to fix the
 * line, and prove nothing. */
static bool beats_chance(const PulseSearch *search, size_t matched, size_t overlap) {
    double chance = chance_of_hit(search);
    double hits = (double)matched - 2;
    double misses = (double)(size_max(overlap, matched) - matched);
    double tries = hits + misses;
    double surprise = hits * log(hits / tries / chance) +
                      (misses > 0 ? misses * log(misses / tries / (1 - chance)) : 0);
    double pairings = (double)search->few->count * (double)search->many->count;
    return hits > chance * tries && surprise > log(pairings / FALSE_MATCHES);
}

/* A rival counts if it is nearly as long as the best, or shorter only for want of overlap. */
static bool has_rival(const PulseSearch *search) {
    const ClockLine *rival = &search->rival;
    double share = (double)rival->count / (double)search->best.count;
    if (share < 0.55) {
        return false;
    }
    size_t overlap = 1 + steps_between(overlap_edge(search->few, search->many, rival, false),
                                       overlap_edge(search->few, search->many, rival, true));
    return share >= 0.75 || (double)rival->count >= 0.75 * (double)overlap;
}

static bool judge(const Pulses *table, const Pulses *recording, const PulseSearch *search,
                  const ClockLine *line, const PulsePairs *pairs, Error *err) {
    size_t matched = pairs->count;
    if (matched < FEWEST_MATCHED) {
        return fail_poor(table, recording, matched, err);
    }
    Pair first = overlap_edge(table, recording, line, false);
    Pair last = overlap_edge(table, recording, line, true);
    size_t overlap = 1 + steps_between(first, last);
    if (!beats_chance(search, matched, overlap)) {
        bool regular = chance_of_hit(search) > 0.25;
        return regular ? fail_ambiguous(err) : fail_poor(table, recording, matched, err);
    }
    return check_unbroken(table, pairs, first, last, err) &&
           (2 * matched >= overlap || fail_poor(table, recording, matched, err)) &&
           (!has_rival(search) || fail_ambiguous(err));
}

bool pulses_match(const Pulses *table, const Pulses *recording, double tolerance, PulseMatch *match,
                  Error *err) {
    if (size_min(table->count, recording->count) < FEWEST_MATCHED) {
        return FAIL(err,
                    "the table has %zu pulses and the recording %zu, and each needs %d; "
                    "check --pulse and --sync",
                    table->count, recording->count, FEWEST_MATCHED);
    }
    bool swapped = recording->count < table->count;
    PulseSearch search = swapped ? search_lines(recording, table, tolerance)
                                 : search_lines(table, recording, tolerance);
    if (search.budget <= 0) {
        return fail_ambiguous(err);
    }
    if (search.best.count == 0) {
        return fail_poor(table, recording, 0, err);
    }
    *match = (PulseMatch){.line = swapped ? inverse_of(&search.best) : search.best};
    OWNED Pair *items = NEW(Pair, search.few->count);
    PulsePairs pairs = {0, items};
    pair_up(table, recording, tolerance, &match->line, &pairs);
    pair_up(table, recording, tolerance, &match->line, &pairs);
    if (!judge(table, recording, &search, &match->line, &pairs, err)) {
        return false;
    }
    match->span =
        (Interval){table->times[items[0].table], table->times[items[pairs.count - 1].table]};
    for (size_t i = 0; i < pairs.count; i++) {
        pulse_match_add_residual(match, residual_of(table, recording, &match->line, items[i]));
    }
    /* Pairs made by chance would spread evenly, with an RMS of 0.58 tolerances. */
    return pulse_match_rms(match) <= tolerance / 2 ||
           FAIL(err, "poor match: the residual is %.2g s RMS, over half of --tolerance",
                pulse_match_rms(match));
}

void pulse_match_add_residual(PulseMatch *match, double residual) {
    match->residual_squares += residual * residual;
    match->residual_max = fmax(match->residual_max, fabs(residual));
}

double pulse_match_rms(const PulseMatch *match) {
    return sqrt(match->residual_squares / (double)match->line.count);
}
