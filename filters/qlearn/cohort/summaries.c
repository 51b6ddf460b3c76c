#include "qlearn/cohort/summaries.h"

#include "base/memory.h"
#include "stats/convergence.h"
#include "stats/moments.h"

#include <gsl/gsl_statistics_double.h>

static size_t draw_count(const CohortPosterior *posterior) {
    return CHAIN_COUNT * posterior->draws->length;
}

static const double *part_draws(const CohortPosterior *posterior, size_t part) {
    return posterior->draws->population + part * draw_count(posterior);
}

const char *cohort_part_name(const CohortPosterior *posterior, size_t part) {
    const Traits *traits = &posterior->hierarchy->traits;
    if (part >= 2 * traits->count) {
        return posterior->hierarchy->effects[part - 2 * traits->count].name;
    }
    const char *trait = traits_name(traits, posterior->model, part % traits->count);
    return part < traits->count ? trait : intern_format("%s_spread", trait);
}

/* Missing if any draw is. */
static Credible credible_of(const double *draws, size_t stride, size_t count) {
    OWNED double *values = NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = draws[i * stride];
        if (isnan(values[i])) {
            return (Credible){NAN, {NAN, NAN}};
        }
    }
    size_t tail = count / 40;
    size_t half = count / 2;
    double median = gsl_stats_select(values, 1, count, half);
    return (Credible){median,
                      {gsl_stats_select(values, 1, half, tail - 1),
                       gsl_stats_select(values + half, 1, half, half - tail)}};
}

/* The model's quantities by draw, given the traits' draws one trait after another. */
VECTORISED static void quantities_of(const CohortPosterior *posterior, const double *traits_drawn,
                                     double *quantities) {
    enum { BATCH = 16 * DOUBLE_LANES };
    const Model *model = posterior->model;
    const Traits *traits = &posterior->hierarchy->traits;
    size_t count = draw_count(posterior);
    Parameters points[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        points[i] = model_fixed(model);
    }
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = size_min(BATCH, count - first);
        for (size_t i = 0; i < size; i += DOUBLE_LANES) {
            Doubles values[MAX_TRAITS];
            Doubles slopes[MAX_TRAITS];
            for (size_t k = 0; k < traits->count; k++) {
                values[k] = doubles_load(traits_drawn + k * count + first + i, DOUBLE_LANES);
            }
            traits_values(traits, values, values, slopes);
            for (size_t k = 0; k < traits->count; k++) {
                for (size_t lane = 0; lane < DOUBLE_LANES; lane++) {
                    points[i + lane].of[traits->parameters[k]] = values[k][lane];
                }
            }
        }
        model_quantities(model, points, size, quantities + first * model->quantity_count);
    }
}

/* `among` gathers, by draw and then quantity, the subjects' values. */
static void summarise_subjects(const CohortPosterior *posterior, Credible *subjects,
                               Moments *among) {
    size_t count = draw_count(posterior);
    size_t width = posterior->model->quantity_count;
    size_t size = posterior->hierarchy->traits.count * count;
    OWNED double *traits_drawn = NEW(double, size);
    OWNED double *quantities = NEW(double, (count * width));
    for (size_t s = 0; s < posterior->hierarchy->subject_count; s++) {
        for (size_t i = 0; i < size; i++) {
            traits_drawn[i] = posterior->draws->subjects[s * size + i];
        }
        quantities_of(posterior, traits_drawn, quantities);
        for (size_t q = 0; q < width; q++) {
            subjects[s * width + q] = credible_of(quantities + q, width, count);
        }
        for (size_t i = 0; i < count * width; i++) {
            moments_add(&among[i], quantities[i]);
        }
    }
}

/* The SD of a parameter's position, or of a derived value itself among these subjects. */
static double spread_of(const CohortPosterior *posterior, const Quantity *quantity, size_t draw,
                        const Moments *among) {
    const Traits *traits = &posterior->hierarchy->traits;
    for (size_t k = 0; k < traits->count; k++) {
        if (traits->parameters[k] != quantity->parameter) {
            continue;
        }
        if (traits->paired && (k == traits->mean || k == traits->difference)) {
            return hypot(part_draws(posterior, traits->count + traits->mean)[draw],
                         part_draws(posterior, traits->count + traits->difference)[draw] / 2);
        }
        return part_draws(posterior, traits->count + k)[draw];
    }
    return sqrt(moments_variance(among));
}

static Convergence convergence_if_any(const double *draws, Credible credible, size_t length) {
    return credible.interval.from < credible.interval.to
               ? convergence_of(draws, CHAIN_COUNT, length)
               : (Convergence){NAN, NAN, NAN};
}

/* `spreads` is NULL for an effect. */
static void add_row(const CohortPosterior *posterior, Table *cohort, const char *name,
                    const double *centres, const double *spreads) {
    size_t length = posterior->draws->length;
    Credible centre = credible_of(centres, 1, draw_count(posterior));
    Credible spread =
        spreads ? credible_of(spreads, 1, draw_count(posterior)) : (Credible){NAN, {NAN, NAN}};
    Convergence first = convergence_if_any(centres, centre, length);
    Convergence second = convergence_if_any(spreads, spread, length);
    table_add_row(cohort, (Cell[]){cell_label(name), centre.median, centre.interval.from,
                                   centre.interval.to, spread.median, spread.interval.from,
                                   spread.interval.to, round(fmin(first.ess_bulk, second.ess_bulk)),
                                   fmax(first.rhat, second.rhat)});
}

static Cell *add_column(Table *table, const char *name) {
    size_t column = table_add_column(table, name, "");
    return table->columns[column].cells;
}

void draws_add_constant(Table *draws, const char *name, double value) {
    Cell *cells = add_column(draws, name);
    for (size_t row = 0; row < draws->row_count; row++) {
        cells[row] = value;
    }
}

static void number_draws(const CohortPosterior *posterior, Table *draws) {
    table_add_columns(draws, "model,chain,draw", NULL);
    for (size_t chain = 1; chain <= CHAIN_COUNT; chain++) {
        for (size_t draw = 1; draw <= posterior->draws->length; draw++) {
            table_add_row(
                draws, (Cell[]){cell_label(posterior->model->name), (double)chain, (double)draw});
        }
    }
}

void cohort_summarise(const CohortPosterior *posterior, Table *cohort, Table *draws,
                      Credible *subjects) {
    const Model *model = posterior->model;
    const CohortHierarchy *hierarchy = posterior->hierarchy;
    size_t count = draw_count(posterior);
    size_t width = model->quantity_count;
    OWNED Moments *among = NEW(Moments, (count * width));
    OWNED double *quantities = NEW(double, (count * width));
    OWNED double *spreads = NEW(double, count);
    summarise_subjects(posterior, subjects, among);
    quantities_of(posterior, part_draws(posterior, 0), quantities);
    table_add_columns(cohort, "parameter,centre,centre_low,centre_high", NULL);
    table_add_columns(cohort, "spread,spread_low,spread_high,ess,rhat", NULL);
    number_draws(posterior, draws);
    for (size_t q = 0; q < width; q++) {
        Cell *centres = add_column(draws, model->quantities[q].name);
        for (size_t i = 0; i < count; i++) {
            centres[i] = cell_of_number(quantities[i * width + q]);
            spreads[i] = spread_of(posterior, &model->quantities[q], i, &among[i * width + q]);
        }
        add_row(posterior, cohort, model->quantities[q].name, centres, spreads);
    }
    for (size_t part = hierarchy->traits.count; part < population_size(hierarchy); part++) {
        memcpy(add_column(draws, cohort_part_name(posterior, part)), part_draws(posterior, part),
               count * sizeof(Cell));
    }
    for (size_t e = 0; e < hierarchy->effect_count; e++) {
        const Effect *effect = &hierarchy->effects[e];
        add_row(posterior, cohort, effect->name,
                part_draws(posterior, 2 * hierarchy->traits.count + e), NULL);
        if (!isnan(effect->origin)) {
            draws_add_constant(draws, intern_format("%s:origin", effect->name), effect->origin);
        }
    }
}
