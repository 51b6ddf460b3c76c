#include "correlate/across_units.h"

#include "base/memory.h"
#include "stats/own_course.h"
#include "stats/series.h"
#include "stats/significance.h"

/* Fisher's z is infinite at a perfect correlation, and could not be averaged. */
static const double GREATEST_UNIT_RHO = 0.9999;
/* Shares of x's variance that are the units' own: below the first the shared shift has more power,
 * and below the second there is nothing but rounding. */
static const double MOSTLY_SHARED = 0.05;
static const double ALL_SHARED = 1e-6;

/* Puts the units' designs one after another, with ranks on one scale whatever their number. */
static double find_own_course(UnitSet *set, size_t control_count) {
    OWNED size_t *starts = NEW(size_t, set->count + 1);
    for (size_t u = 0; u < set->count; u++) {
        starts[u + 1] = starts[u] + set->units[u].predictor.design.count;
    }
    size_t count = starts[set->count];
    OWNED double *values = NEW(double, (1 + control_count) * count);
    OWNED Position *positions = NEW(Position, count);
    set->own = NEW(double, count);
    for (size_t u = 0; u < set->count; u++) {
        const Predictor *predictor = &set->units[u].predictor;
        const Design *part = &predictor->design;
        series_add(values + starts[u], predictor->ranks ? 1 / (double)part->count : 1, part->x,
                   part->count);
        for (size_t i = 0; i < control_count; i++) {
            memcpy(values + (1 + i) * count + starts[u], design_control(part, i),
                   part->count * sizeof *values);
        }
        memcpy(positions + starts[u], part->positions, part->count * sizeof *positions);
        set->units[u].own = set->own + starts[u];
    }
    const Design design = {count, values, values + count, control_count, count, positions};
    return own_course(&design, starts, set->count, set->own);
}

/* All units shift as far as the shortest can. Returns the status. */
static const char *prepare_shifts(UnitSet *set, size_t wanted) {
    for (size_t u = 0; u < set->count; u++) {
        size_t reach = shift_reach(set->units[u].predictor.design.count, wanted);
        set->reach = reach && (!set->reach || reach < set->reach) ? reach : set->reach;
    }
    size_t ready = 0;
    SequenceState obstacle = SEQUENCE_TOO_SHORT;
    for (size_t u = 0; u < set->count; u++) {
        Unit *unit = &set->units[u];
        const Design *design = &unit->predictor.design;
        unit->sequence =
            sequence_test_of(design, shift_reach(design->count, wanted) ? set->reach : 0);
        ready += unit->sequence.state == SEQUENCE_READY;
        obstacle = unit->sequence.state == SEQUENCE_READY ? obstacle : unit->sequence.state;
    }
    set->rho = NEW(double, 2 * set->reach + 1);
    return ready >= 2 ? NULL : sequence_status(obstacle);
}

static void choose_test(UnitSet *set, size_t control_count, bool not_trials,
                        const Inference *inference) {
    if (inference->independent || set->count < 2) {
        set->test = UNITS_PLAIN;
        return;
    }
    double share = find_own_course(set, control_count);
    set->test = UNITS_OWN_COURSE;
    if (share < MOSTLY_SHARED) {
        set->status =
            not_trials ? "rows_are_not_trials" : prepare_shifts(set, (size_t)inference->shifts);
        if (!set->status) {
            set->test = UNITS_SHARED_SHIFT;
        } else if (share < ALL_SHARED) {
            set->test = UNITS_UNTESTABLE;
        }
    }
}

UnitSet unit_set_of(const Observations *observations, const CellReader *reader,
                    const CorrelationSettings *settings) {
    size_t most = observations->unit_count;
    UnitSet set = {.units = NEW(Unit, most),
                   .total = reader->records->unit_count,
                   .ids = NEW(size_t, most),
                   .values = NEW(double, most)};
    for (size_t u = 0; u < most; u++) {
        Design design = observations_of_unit(observations, u);
        Predictor predictor = predictor_of(&design, settings->method == CORRELATION_SPEARMAN);
        if (predictor_chosen(&predictor)->df > 0 && predictor_chosen(&predictor)->xx > 0) {
            set.units[set.count++] = (Unit){.id = observations->unit_ids[u],
                                            .first = observations->unit_starts[u],
                                            .predictor = predictor};
        } else {
            predictor_free(&predictor);
        }
    }
    choose_test(&set, observations->design.control_count, reader->collection->parts.not_trials,
                &settings->inference);
    return set;
}

typedef struct {
    Moments z;
    Moments slope;
    Moments intercept;
    Moments r2;
    Moments tested; /* the values of the set */
    double df;      /* of the shifted correlations together */
} UnitMeans;

/* What a unit gives to the test; NAN for nothing. */
static double value_of_unit(UnitSet *set, Unit *unit, const PredictorFit *fit, double z,
                            UnitMeans *means) {
    const Predictor *predictor = &unit->predictor;
    if (set->test == UNITS_OWN_COURSE) {
        return series_dot(unit->own, predictor->y, predictor->design.count) / sqrt(fit->chosen.yy);
    }
    if (set->test != UNITS_SHARED_SHIFT || unit->sequence.state != SEQUENCE_READY) {
        return set->test == UNITS_PLAIN ? z : NAN;
    }
    const double *rho = sequence_correlate(&unit->sequence, predictor->y);
    if (!isnan(rho[set->reach])) {
        for (size_t i = 0; i <= 2 * set->reach; i++) {
            set->rho[i] += isnan(rho[i]) ? 0 : rho[i];
        }
        means->df += (double)(predictor->design.count - 2 * set->reach - 2);
    }
    return rho[set->reach];
}

static UnitMeans fit_units(UnitSet *set, const double *y, size_t *rows) {
    UnitMeans means = {0};
    *rows = 0;
    if (set->test == UNITS_SHARED_SHIFT) {
        memset(set->rho, 0, (2 * set->reach + 1) * sizeof *set->rho);
    }
    for (size_t u = 0; u < set->count; u++) {
        Unit *unit = &set->units[u];
        PredictorFit fit = predictor_fit(&unit->predictor, y + unit->first);
        if (isnan(fit.chosen.rho)) {
            continue;
        }
        double z = atanh(clamp(fit.chosen.rho, (Interval){-GREATEST_UNIT_RHO, GREATEST_UNIT_RHO}));
        *rows += unit->predictor.design.count;
        moments_add(&means.z, z);
        moments_add(&means.slope, fit.line.slope.value);
        moments_add(&means.intercept, fit.line.intercept.value);
        moments_add(&means.r2, fit.line.rho * fit.line.rho);
        double value = value_of_unit(set, unit, &fit, z, &means);
        if (!isnan(value)) {
            set->ids[means.tested.count] = unit->id;
            set->values[means.tested.count] = value;
            moments_add(&means.tested, value);
        }
    }
    return means;
}

static void test_units(UnitSet *set, const UnitMeans *means, NullScores *scores, Finding *finding) {
    static const char *const names[] = {"own-course", "shared-shift", "units-t", "shared-shift"};
    Estimate mean = student_mean(&means->tested);
    finding->test = names[set->test];
    finding->rho_adjusted = set->test == UNITS_PLAIN ? tanh(mean.value) : mean.value;
    finding->p = NAN;
    if (set->test == UNITS_UNTESTABLE) {
        finding->status = set->status;
    } else if (means->tested.count < 2) {
        finding->status = "too_few_units";
    } else if (!(mean.error > 0)) {
        finding->status = "no_variation";
    } else {
        finding->status = "ok";
        finding->p = student_p(mean);
    }
    if (!isnan(finding->p) && set->test == UNITS_SHARED_SHIFT) {
        series_scale(set->rho, 1 / (double)means->tested.count, 2 * set->reach + 1);
        null_scores_of_shifts(scores, set->rho, set->reach, means->df,
                              finding->p <= SIGNIFICANCE_LEVEL);
        finding->p = fmax(finding->p, shift_p(set->rho, set->reach));
    } else if (!isnan(finding->p)) {
        null_scores_of_signs(scores, (Members){set->ids, means->tested.count, set->total},
                             set->values);
    }
}

void unit_set_find(UnitSet *set, const double *y, double confidence, NullScores *scores,
                   Finding *finding) {
    UnitMeans means = fit_units(set, y, &finding->n);
    Interval z_interval = student_interval(student_mean(&means.z), confidence);
    finding->units = (double)means.z.count;
    finding->rho = tanh(moments_mean(&means.z));
    finding->slope = moments_mean(&means.slope);
    finding->intercept = moments_mean(&means.intercept);
    finding->r2 = moments_mean(&means.r2);
    finding->rho_interval = (Interval){tanh(z_interval.from), tanh(z_interval.to)};
    finding->slope_interval = student_interval(student_mean(&means.slope), confidence);
    finding->intercept_interval = student_interval(student_mean(&means.intercept), confidence);
    test_units(set, &means, scores, finding);
}

void unit_set_free(UnitSet *set) {
    for (size_t u = 0; u < set->count; u++) {
        predictor_free(&set->units[u].predictor);
        sequence_test_free(&set->units[u].sequence);
    }
    free(set->units);
    free(set->own);
    free(set->ids);
    free(set->values);
    free(set->rho);
    *set = (UnitSet){0};
}
