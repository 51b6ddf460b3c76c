#include "correlate/correlations.h"

#include "base/memory.h"
#include "stats/shift.h"
#include "table/results.h"

/* Fisher's z is infinite at a perfect correlation, and could not be averaged. */
static const double GREATEST_UNIT_RHO = 0.9999;

typedef struct {
    size_t x;
    size_t y;
} Places;

typedef struct {
    Cell x;
    Cell y;
    size_t rows;
    size_t n;
    double units;
    double rho;
    double p;
    double p_naive;
    double slope;
    double intercept;
    double r2;
    Interval rho_interval;
    Interval slope_interval;
    Interval intercept_interval;
    Interval naive_slope_interval;
    const char *status;
} Finding;

static void put_finding(ResultRow *row, const Finding *finding) {
    result_put(row, "x", finding->x);
    result_put(row, "y", finding->y);
    result_put(row, "n", (double)finding->n);
    result_put(row, "rho", finding->rho);
    result_put(row, "p", finding->p);
    result_put(row, "p_naive", finding->p_naive);
    result_put(row, "slope", finding->slope);
    result_put(row, "intercept", finding->intercept);
    result_put(row, "r2", finding->r2);
    result_put(row, "p_holm", CELL_MISSING);
    result_put(row, "stars", CELL_MISSING);
    result_put(row, "rho_low", finding->rho_interval.from);
    result_put(row, "rho_high", finding->rho_interval.to);
    result_put(row, "slope_low", finding->slope_interval.from);
    result_put(row, "slope_high", finding->slope_interval.to);
    result_put(row, "intercept_low", finding->intercept_interval.from);
    result_put(row, "intercept_high", finding->intercept_interval.to);
    result_put(row, "slope_low_naive", finding->naive_slope_interval.from);
    result_put(row, "slope_high_naive", finding->naive_slope_interval.to);
    result_put(row, "units", finding->units);
    result_put(row, "rows", (double)finding->rows);
    result_put(row, "status", cell_label(finding->status));
}

bool correlations_init(Correlations *correlations, const CorrelationSettings *settings,
                       const Table *table, const Names *by, Error *err) {
    *correlations = (Correlations){.settings = settings};
    Collection *kept = &correlations->collection;
    if (!collection_init(kept, table, by, &settings->inference.unit, err) ||
        !collection_keep(kept, table, &settings->y, &correlations->first_y, err) ||
        !collection_keep(kept, table, &settings->x, &correlations->first_x, err) ||
        !collection_keep(kept, table, &settings->controls, &correlations->first_control, err)) {
        return false;
    }
    ResultRow heading = results_heading(&correlations->result, &kept->groups, table);
    put_finding(&heading, &(Finding){.status = ""});
    return results_check(&heading, err);
}

void correlations_free(Correlations *correlations) {
    collection_free(&correlations->collection);
    table_free(&correlations->result);
}

/* The records in which x, y and every control are finite, in their order. The caller frees. */
static Observations observe(const Correlations *correlations, const Records *records,
                            Places places) {
    Observations observations = {.control_count = correlations->settings->controls.count};
    OWNED const Cell **complete = NEW(const Cell *, records->count);
    for (size_t i = 0; i < records->count; i++) {
        const Cell *record = records_at(records, i);
        bool finite = isfinite(record[places.x]) && isfinite(record[places.y]);
        for (size_t control = 0; control < observations.control_count; control++) {
            finite = finite && isfinite(record[correlations->first_control + control]);
        }
        complete[observations.count] = record;
        observations.count += finite;
    }
    size_t count = observations.count;
    observations.values = NEW(double, (2 + observations.control_count) * count);
    for (size_t i = 0; i < count; i++) {
        observations.values[i] = complete[i][places.x];
        observations.values[count + i] = complete[i][places.y];
        for (size_t control = 0; control < observations.control_count; control++) {
            observations.values[(2 + control) * count + i] =
                complete[i][correlations->first_control + control];
        }
    }
    return observations;
}

static const char *status_of(const Correlation *correlation, bool shifted, size_t reach) {
    if (!(correlation->slope.df > 0)) {
        return "too few rows";
    }
    if (isnan(correlation->rho)) {
        return "x or y does not vary";
    }
    if (shifted && reach == 0) {
        return "too few rows for the shift test: p needs --independent or --unit";
    }
    return shifted && isnan(correlation->p_shift) ? "x or y varies only at the ends" : "ok";
}

static Finding find_across_rows(const Correlations *correlations, const Records *records,
                                Places places) {
    const Inference *inference = &correlations->settings->inference;
    Observations observations = observe(correlations, records, places);
    bool shifted = !inference->independent && inference->unit.count == 0;
    bool repeated = shifted && records_repeat_trials(records);
    size_t reach =
        shifted && !repeated ? shift_reach(observations.count, (size_t)inference->shifts) : 0;
    CorrelationMethod method = correlations->settings->method;
    bool permuted = inference->independent && method == CORRELATION_SPEARMAN;
    double p_exact = permuted ? correlation_exact_p(observations) : NAN;
    Correlation correlation = correlation_of(observations, method, reach);
    free(observations.values);

    Finding finding = {
        .x = collection_name(&correlations->collection, places.x),
        .y = collection_name(&correlations->collection, places.y),
        .rows = records->count,
        .n = observations.count,
        .units = NAN,
        .rho = correlation.rho,
        .p = correlation.p_shift,
        .p_naive = correlation.p_independent,
        .slope = correlation.slope.value,
        .intercept = correlation.intercept.value,
        .r2 = correlation.r2,
        .rho_interval = {NAN, NAN},
        .slope_interval = {NAN, NAN},
        .intercept_interval = {NAN, NAN},
        .naive_slope_interval = student_interval(correlation.slope, inference->confidence),
        .status = repeated ? REPEATED_TRIALS : status_of(&correlation, shifted, reach),
    };
    if (inference->independent) {
        finding.p = isnan(p_exact) || isnan(finding.p_naive) ? finding.p_naive : p_exact;
        finding.rho_interval = correlation_interval(&correlation, inference->confidence);
        finding.slope_interval = finding.naive_slope_interval;
        finding.intercept_interval = student_interval(correlation.intercept, inference->confidence);
    }
    return finding;
}

/* Replaces all but the naive results by means over units, each correlated on its own. */
static void find_across_units(const Correlations *correlations, Records rest, Places places,
                              Finding *finding) {
    Moments z = {0};
    Moments slope = {0};
    Moments intercept = {0};
    Moments r2 = {0};
    finding->n = 0;
    while (rest.count > 0) {
        Records unit = records_next_unit(&rest);
        Observations observations = observe(correlations, &unit, places);
        Correlation within = correlation_of(observations, correlations->settings->method, 0);
        free(observations.values);
        if (!isnan(within.p_independent)) {
            finding->n += observations.count;
            moments_add(&z, atanh(fmax(-GREATEST_UNIT_RHO, fmin(within.rho, GREATEST_UNIT_RHO))));
            moments_add(&slope, within.slope.value);
            moments_add(&intercept, within.intercept.value);
            moments_add(&r2, within.r2);
        }
    }
    double confidence = correlations->settings->inference.confidence;
    Estimate mean_z = student_mean(&z);
    Interval z_interval = student_interval(mean_z, confidence);
    finding->units = (double)z.count;
    finding->rho = tanh(mean_z.value);
    finding->p = mean_z.error > 0 ? student_p(mean_z) : NAN;
    finding->slope = moments_mean(&slope);
    finding->intercept = moments_mean(&intercept);
    finding->r2 = moments_mean(&r2);
    finding->rho_interval = (Interval){tanh(z_interval.from), tanh(z_interval.to)};
    finding->slope_interval = student_interval(student_mean(&slope), confidence);
    finding->intercept_interval = student_interval(student_mean(&intercept), confidence);
    if (z.count < 2) {
        finding->status = "too few units with a correlation of their own";
    } else {
        finding->status = isnan(finding->p) ? "rho does not vary between units" : "ok";
    }
}

void correlations_add_group(Correlations *correlations, size_t group) {
    const CorrelationSettings *settings = correlations->settings;
    const Records *records = &correlations->collection.records[group];
    bool has_units = settings->inference.unit.count > 0;
    OWNED_BY(records_free) Records by_unit = has_units ? records_by_unit(records) : (Records){0};
    for (size_t y = 0; y < settings->y.count; y++) {
        for (size_t x = 0; x < settings->x.count; x++) {
            Places places = {correlations->first_x + x, correlations->first_y + y};
            Finding finding = find_across_rows(correlations, records, places);
            if (has_units) {
                find_across_units(correlations, by_unit, places, &finding);
            }
            ResultRow row =
                results_add_row(&correlations->result, &correlations->collection.groups, group);
            put_finding(&row, &finding);
        }
    }
}
