#include "stats/nuisance.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "stats/series.h"

#include <string.h>

enum { MOST_SWEEPS = 50, CURVE_DEGREE = 3 };

/* Shares of a series' sum of squares: what rounding leaves of one that a basis spans, what a sweep
 * may still take out when they stop, and what they may then have left of one that factors span. */
static const double COLLINEAR = 1e-20;
static const double CONVERGED = 1e-13;
static const double EXPLAINED = 1e-10;

double basis_remove(const Basis *basis, double *series) {
    double removed = 0;
    for (size_t i = 0; i < basis->rank; i++) {
        const double *vector = basis->vectors + i * basis->count;
        double weight = series_dot(series, vector, basis->count);
        series_add(series, -weight, vector, basis->count);
        removed += weight * weight;
    }
    return removed;
}

void basis_add(Basis *basis, const double *series) {
    size_t count = basis->count;
    RESIZE(basis->vectors, (basis->rank + 1) * count);
    double *vector = memcpy(basis->vectors + basis->rank * count, series, count * sizeof *series);
    double removed = basis_remove(basis, vector);
    basis->rank += series_normalise(vector, count) > COLLINEAR * removed;
}

Basis basis_of_controls(const Design *design) {
    Basis basis = {.count = design->count};
    OWNED double *series = NEW(double, design->count);
    for (size_t i = 0; i < design->count; i++) {
        series[i] = 1;
    }
    basis_add(&basis, series);
    for (size_t i = 0; i < design->control_count; i++) {
        memcpy(series, design_control(design, i), design->count * sizeof *series);
        series_centre(series, design->count);
        basis_add(&basis, series);
    }
    return basis;
}

void basis_free(Basis *basis) {
    free(basis->vectors);
}

static double scale_at(const Nuisance *nuisance, size_t row) {
    return nuisance->scales ? nuisance->scales[row] : 1;
}

static LevelRun run_from(const Nuisance *nuisance, const uint32_t *levels, size_t first) {
    size_t end = first + 1;
    bool rises = end < nuisance->count && levels[end] == levels[first] + 1;
    while (end < nuisance->count && levels[end] == levels[end - 1] + rises &&
           scale_at(nuisance, end) == scale_at(nuisance, first)) {
        end++;
    }
    return (LevelRun){first, end - first, levels[first], rises};
}

/* to[i] += weight * from[i], where either may stay at its first place. */
VECTOR_INLINE void accumulate(double *to, bool to_rises, double weight, const double *from,
                              bool from_rises, size_t count) {
    Doubles total = {0};
    size_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        Doubles terms = {*from, *from, *from, *from};
        if (from_rises) {
            memcpy(&terms, from + i, sizeof terms);
        }
        if (to_rises) {
            *(Doubles *)(to + i) += weight * terms;
        } else {
            total += weight * terms;
        }
    }
    for (; i < count; i++) {
        to[to_rises ? i : 0] += weight * from[from_rises ? i : 0];
    }
    if (!to_rises) {
        *to += (total[0] + total[1]) + (total[2] + total[3]);
    }
}

void nuisance_add_factor(Nuisance *nuisance, const uint32_t *levels) {
    Factor factor = {0};
    for (size_t first = 0, capacity = 0; first < nuisance->count;) {
        LevelRun run = run_from(nuisance, levels, first);
        RESERVE(factor.runs, capacity, factor.run_count + 1);
        factor.runs[factor.run_count++] = run;
        first += run.count;
        factor.level_count = size_max(factor.level_count, (size_t)levels[first - 1] + 1);
    }
    factor.shares = NEW(double, factor.level_count);
    factor.sums = NEW(double, factor.level_count);
    for (size_t s = 0; s < factor.run_count; s++) {
        const LevelRun *run = &factor.runs[s];
        double scale = scale_at(nuisance, run->first);
        if (run->rises) {
            accumulate(factor.shares + run->level, true, scale, &scale, false, run->count);
        } else {
            factor.shares[run->level] += scale * scale * (double)run->count;
        }
    }
    for (size_t level = 0; level < factor.level_count; level++) {
        factor.shares[level] = factor.shares[level] > 0 ? 1 / factor.shares[level] : 0;
    }
    nuisance->factors[nuisance->factor_count++] = factor;
}

VECTORISED static double remove_means(const Nuisance *nuisance, Factor *factor, double *series) {
    double *sums = memset(factor->sums, 0, factor->level_count * sizeof *sums);
    const LevelRun *end = factor->runs + factor->run_count;
    for (const LevelRun *s = factor->runs; s < end; s++) {
        double scale = scale_at(nuisance, s->first);
        if (s->rises) {
            accumulate(sums + s->level, true, scale, series + s->first, true, s->count);
        } else {
            accumulate(sums + s->level, false, scale, series + s->first, true, s->count);
        }
    }
    double removed = 0;
    for (size_t level = 0; level < factor->level_count; level++) {
        removed += sums[level] * sums[level] * factor->shares[level];
        sums[level] *= -factor->shares[level];
    }
    for (const LevelRun *s = factor->runs; s < end; s++) {
        double scale = scale_at(nuisance, s->first);
        if (s->rises) {
            accumulate(series + s->first, true, scale, sums + s->level, true, s->count);
        } else {
            accumulate(series + s->first, true, scale, sums + s->level, false, s->count);
        }
    }
    return removed;
}

static double sweep(Nuisance *nuisance, double *series) {
    double removed = 0;
    for (size_t i = 0; i < nuisance->factor_count; i++) {
        removed += remove_means(nuisance, &nuisance->factors[i], series);
    }
    for (size_t i = 0; i < nuisance->part_count; i++) {
        removed += basis_remove(&nuisance->parts[i], series + nuisance->parts[i].first);
    }
    return removed;
}

/* Projecting out each in turn, again and again, converges on the joint fit (von Neumann). */
double nuisance_remove(Nuisance *nuisance, double *series) {
    size_t count = nuisance->count;
    double before = series_dot(series, series, count);
    size_t sweeps = nuisance->factor_count + nuisance->part_count > 1 ? MOST_SWEEPS : 1;
    while (sweeps > 0) {
        sweeps = sweep(nuisance, series) > CONVERGED * before ? sweeps - 1 : 0;
    }
    basis_remove(&nuisance->regressors, series);
    double after = series_dot(series, series, count);
    if (after > EXPLAINED * before) {
        return after;
    }
    memset(series, 0, count * sizeof *series);
    return 0;
}

void nuisance_add_regressor(Nuisance *nuisance, const double *series) {
    OWNED double *rest = series_copy(series, nuisance->count);
    if (!nuisance->scales) {
        series_centre(rest, nuisance->count);
    }
    nuisance->regressors.count = nuisance->count;
    nuisance_remove(nuisance, rest);
    basis_add(&nuisance->regressors, rest);
}

void nuisance_add_curve(Nuisance *nuisance, const double *fractions) {
    OWNED double *powers = NEW(double, nuisance->count);
    for (size_t degree = 1; degree <= CURVE_DEGREE; degree++) {
        for (size_t i = 0; i < nuisance->count; i++) {
            powers[i] = (degree > 1 ? powers[i] : scale_at(nuisance, i)) * (fractions[i] - 0.5);
        }
        nuisance_add_regressor(nuisance, powers);
    }
}

void nuisance_add_session_curve(Nuisance *nuisance, const Position *positions) {
    OWNED double *fractions = NEW(double, nuisance->count);
    bool lengths_differ = false;
    for (size_t i = 0; i < nuisance->count; i++) {
        fractions[i] = (positions[i].place + 0.5) / positions[i].session_length;
        lengths_differ |= positions[i].session_length != positions[0].session_length;
    }
    if (lengths_differ) {
        nuisance_add_curve(nuisance, fractions);
    }
}

void nuisance_free(Nuisance *nuisance) {
    for (size_t i = 0; i < nuisance->factor_count; i++) {
        free(nuisance->factors[i].runs);
        free(nuisance->factors[i].shares);
        free(nuisance->factors[i].sums);
    }
    basis_free(&nuisance->regressors);
}

double *design_trials(const Design *design) {
    double *trials = NEW(double, design->count);
    for (size_t i = 0; i < design->count; i++) {
        trials[i] = design->positions[i].trial;
    }
    return trials;
}

static uint32_t *pool_the_tail(uint32_t *levels, size_t count) {
    size_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        greatest = size_max(greatest, levels[i]);
    }
    OWNED bool *seen = NEW(bool, greatest + 1);
    size_t tail = 0;
    for (size_t i = 0; i < count; i++) {
        tail = seen[levels[i]] ? size_max(tail, (size_t)levels[i] + 1) : tail;
        seen[levels[i]] = true;
    }
    for (size_t i = 0; i < count; i++) {
        levels[i] = (uint32_t)size_min(levels[i], tail);
    }
    return levels;
}

uint32_t *levels_of_trials(const Position *positions, size_t count) {
    uint32_t *levels = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        levels[i] = positions[i].trial;
    }
    return pool_the_tail(levels, count);
}

uint32_t *levels_of_places(const Position *positions, size_t count) {
    uint32_t *levels = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        levels[i] = positions[i].place;
    }
    return pool_the_tail(levels, count);
}
