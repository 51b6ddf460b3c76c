#include "stats/own_course.h"

#include "base/memory.h"
#include "stats/nuisance.h"
#include "stats/series.h"

#include <math.h>
#include <string.h>

enum { LEAST_FOR_GAIN = 20 };

/* A unit with less of its own than this share of the mean is not weighted up any further. */
static const double LEAST_VARIANCE_SHARE = 0.01;

typedef struct {
    const Design *design;
    Basis *units; /* what is fitted to each alone */
    size_t unit_count;
    double *weights; /* of each unit's rows */
} Cohort;

static void add_shared_course(const Cohort *cohort, Nuisance *nuisance) {
    const Design *design = cohort->design;
    OWNED double *fractions = NEW(double, design->count);
    bool has_sessions = false;
    bool lengths_differ = false;
    uint32_t first_last = design->positions[cohort->units[0].count - 1].trial;
    for (size_t u = 0; u < cohort->unit_count; u++) {
        const Basis *unit = &cohort->units[u];
        Position last = design->positions[unit->first + unit->count - 1];
        has_sessions |= last.session > 0;
        lengths_differ |= last.trial != first_last;
        for (size_t i = unit->first; i < unit->first + unit->count; i++) {
            fractions[i] = (design->positions[i].trial + 0.5) / (last.trial + 1);
        }
    }
    OWNED uint32_t *trials = levels_of_trials(design->positions, design->count);
    nuisance_add_factor(nuisance, trials);
    if (has_sessions) {
        OWNED uint32_t *places = levels_of_places(design->positions, design->count);
        nuisance_add_factor(nuisance, places);
        nuisance_add_session_curve(nuisance, design->positions);
    }
    if (lengths_differ) {
        nuisance_add_curve(nuisance, fractions);
    }
}

/* Writes what a weighted least-squares fit of the shared course leaves of x. */
static void remove_shared_course(const Cohort *cohort, const double *x, double *rest) {
    size_t count = cohort->design->count;
    OWNED double *scales = NEW(double, count);
    for (size_t u = 0; u < cohort->unit_count; u++) {
        const Basis *unit = &cohort->units[u];
        for (size_t i = unit->first; i < unit->first + unit->count; i++) {
            scales[i] = sqrt(cohort->weights[u]);
            rest[i] = scales[i] * x[i];
        }
    }
    OWNED_BY(nuisance_free)
    Nuisance nuisance = {
        .count = count, .scales = scales, .parts = cohort->units, .part_count = cohort->unit_count};
    add_shared_course(cohort, &nuisance);
    nuisance_remove(&nuisance, rest);
    for (size_t i = 0; i < count; i++) {
        rest[i] /= scales[i];
    }
}

/* Fits again, now letting each unit follow the shared course with a gain and a trend of its own,
 * and with weights that give every unit an equal say. They go into the fit, since weighting what it
 * leaves would spoil the sum of zero. */
static void refit(Cohort *cohort, const double *x, double *own) {
    size_t count = cohort->design->count;
    double least = LEAST_VARIANCE_SHARE * series_dot(own, own, count) / (double)count;
    OWNED double *course = series_copy(x, count);
    series_add(course, -1, own, count);
    OWNED double *trials = design_trials(cohort->design);
    for (size_t u = 0; u < cohort->unit_count; u++) {
        Basis *unit = &cohort->units[u];
        double rows = (double)unit->count;
        double variance = series_dot(own + unit->first, own + unit->first, unit->count) / rows;
        cohort->weights[u] = 1 / (rows * sqrt(fmax(variance, least)));
        if (unit->count >= LEAST_FOR_GAIN) {
            basis_add(unit, course + unit->first);
            basis_add(unit, trials + unit->first);
        }
    }
    remove_shared_course(cohort, x, own);
}

double own_course(const Design *design, const size_t *starts, size_t unit_count, double *own) {
    OWNED Basis *units = NEW(Basis, unit_count);
    OWNED double *weights = NEW(double, unit_count);
    OWNED double *x = series_copy(design->x, design->count);
    double within = 0;
    for (size_t u = 0; u < unit_count; u++) {
        Design part = design_part(*design, starts[u], starts[u + 1] - starts[u]);
        units[u] = basis_of_controls(&part);
        units[u].first = starts[u];
        weights[u] = 1;
        series_centre(x + starts[u], part.count);
        within += series_dot(x + starts[u], x + starts[u], part.count);
        within -= basis_remove(&units[u], memcpy(own, x + starts[u], part.count * sizeof *x));
    }
    Cohort cohort = {design, units, unit_count, weights};
    remove_shared_course(&cohort, x, own);
    if (series_dot(own, own, design->count) > 0) {
        refit(&cohort, x, own);
    }
    double share = series_dot(own, own, design->count) / within;
    for (size_t u = 0; u < unit_count; u++) {
        series_scale(own + starts[u], weights[u] * sqrt((double)units[u].count), units[u].count);
        basis_free(&units[u]);
    }
    return share;
}
