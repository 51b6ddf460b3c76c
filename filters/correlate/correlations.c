#include "correlate/correlations.h"

#include "base/memory.h"
#include "stats/series.h"
#include "stats/significance.h"

static void put_finding(ResultRow *row, const Finding *finding) {
    result_put(row, "n", (double)finding->n);
    result_put(row, "rho", finding->rho);
    result_put_exact(row, "p", finding->p);
    result_put_exact(row, "p_naive", finding->p_naive);
    result_put(row, "slope", finding->slope);
    result_put(row, "intercept", finding->intercept);
    result_put(row, "r2", finding->r2);
    result_put_exact(row, "p_holm", CELL_MISSING);
    result_put_exact(row, "stars", CELL_MISSING);
    result_put_interval(row, "rho", finding->rho_interval);
    result_put_interval(row, "slope", finding->slope_interval);
    result_put_interval(row, "intercept", finding->intercept_interval);
    result_put(row, "slope_low_naive", finding->naive_slope_interval.from);
    result_put(row, "slope_high_naive", finding->naive_slope_interval.to);
    result_put(row, "units", finding->units);
    result_put(row, "rows", (double)finding->rows);
    result_put_word(row, "status", finding->status);
    result_put_word(row, "test", finding->test);
    result_put(row, "rho_adjusted", finding->rho_adjusted);
}

/* The kept columns are each y, each x, each control and each factor.
 * Tests go through the x of each y. */
static TestPlaces places_of(const Correlations *correlations, size_t test) {
    const CorrelationSettings *settings = correlations->settings;
    size_t first_x = PLACE_FIRST_KEPT + settings->y.count;
    size_t first_control = first_x + settings->x.count;
    TestPlaces places = {.y = PLACE_FIRST_KEPT + test / settings->x.count,
                         .x = first_x + test % settings->x.count,
                         .controls = correlations->controls,
                         .factor_count = settings->factors.count};
    for (size_t place = settings->joint ? first_x : first_control;
         place < first_control + settings->controls.count + settings->factors.count; place++) {
        if (place != places.x) {
            correlations->controls[places.control_count++] = place;
        }
    }
    return places;
}

static void put_names(void *context, ResultRow *row, size_t test) {
    const Correlations *correlations = context;
    const Collection *collection = &correlations->analysis.collection;
    TestPlaces places = places_of(correlations, test);
    result_put(row, "x", cell_label(collection_kept(collection, places.x)->name));
    result_put(row, "y", cell_label(collection_kept(collection, places.y)->name));
}

static void put_heading(void *context, ResultRow *heading) {
    (void)context;
    put_finding(heading, &(Finding){.status = "", .test = ""});
}

static void forget_design(Correlations *correlations) {
    predictor_free(&correlations->pooled);
    sequence_test_free(&correlations->sequence);
    unit_set_free(&correlations->units);
    free(correlations->x_normalised);
    correlations->sequence = (SequenceTest){0};
    correlations->x_normalised = NULL;
}

static void prepare(Correlations *correlations, const CellReader *reader) {
    const CorrelationSettings *settings = correlations->settings;
    const Observations *observations = &correlations->observations;
    size_t count = observations->design.count;
    forget_design(correlations);
    Predictor *pooled = &correlations->pooled;
    *pooled = predictor_of(&observations->design, settings->method == CORRELATION_SPEARMAN);
    if (settings->inference.unit.count) {
        correlations->units = unit_set_of(observations, reader, settings);
    } else if (settings->inference.independent) {
        correlations->x_normalised = series_copy(predictor_chosen(pooled)->x, count);
        series_normalise(correlations->x_normalised, count);
    } else {
        correlations->sequence = sequence_test_of(
            &pooled->design, shift_reach(count, (size_t)settings->inference.shifts));
    }
}

static void test_independent_rows(Correlations *correlations, const CellReader *reader,
                                  const PredictorFit *fit, NullScores *scores, Finding *finding) {
    Predictor *pooled = &correlations->pooled;
    double confidence = correlations->settings->inference.confidence;
    double p_exact = pooled->ranks ? correlation_exact_p(&pooled->by_rank, pooled->y) : NAN;
    finding->test = isnan(p_exact) ? "t" : "permutation";
    finding->p = isnan(p_exact) ? finding->p_naive : p_exact;
    finding->rho_adjusted = finding->rho;
    finding->rho_interval = correlation_interval(&fit->chosen, pooled->ranks != NULL, confidence);
    finding->slope_interval = finding->naive_slope_interval;
    finding->intercept_interval = student_interval(fit->line.intercept, confidence);
    Members rows = {correlations->observations.rows, finding->n, reader->most_rows};
    null_scores_of_orders(scores, rows, correlations->x_normalised, pooled->y,
                          fit->chosen.slope.df);
}

static Finding describe(const PredictorFit *fit, size_t rows, size_t n,
                        const Inference *inference) {
    const Interval none = {NAN, NAN};
    Finding finding = {
        .rows = rows,
        .n = n,
        .units = NAN,
        .rho = fit->chosen.rho,
        .rho_adjusted = NAN,
        .p = NAN,
        .p_naive = correlation_p(&fit->chosen),
        .slope = fit->line.slope.value,
        .intercept = fit->line.intercept.value,
        .r2 = fit->line.rho * fit->line.rho,
        .rho_interval = none,
        .slope_interval = none,
        .intercept_interval = none,
        .naive_slope_interval = student_interval(fit->line.slope, inference->confidence),
        .test = inference->independent ? "t" : "shift",
        .status = "ok",
    };
    return finding;
}

static Finding find(Correlations *correlations, const CellReader *reader, NullScores *scores) {
    const Inference *inference = &correlations->settings->inference;
    const Observations *observations = &correlations->observations;
    PredictorFit fit = predictor_fit(&correlations->pooled, observations->y);
    Finding finding = describe(&fit, reader->count, observations->design.count, inference);
    if (inference->unit.count) {
        unit_set_find(&correlations->units, observations->y, inference->confidence, scores,
                      &finding);
    } else if (!(fit.line.slope.df > 0)) {
        finding.status = "too_few_rows";
    } else if (isnan(finding.rho)) {
        finding.status = "no_variation";
    } else if (inference->independent) {
        test_independent_rows(correlations, reader, &fit, scores, &finding);
    } else if (reader->collection->parts.not_trials) {
        finding.status = "rows_are_not_trials";
    } else {
        SequenceResult result =
            null_scores_test_sequence(scores, &correlations->sequence, correlations->pooled.y);
        finding.p = result.p;
        finding.rho_adjusted = result.rho;
        finding.status = result.status;
    }
    if (finding.p <= SIGNIFICANCE_LEVEL && finding.rho * finding.rho_adjusted < 0) {
        finding.status = "sign_reversed";
    }
    return finding;
}

static bool put_cell(void *context, ResultRow *row, size_t test, CellReader *reader,
                     NullScores *scores, Error *err) {
    Correlations *correlations = context;
    TestPlaces places = places_of(correlations, test);
    if (!observe(&correlations->observations, reader, &places, err)) {
        return false;
    }
    if (correlations->observations.changed) {
        prepare(correlations, reader);
    }
    Finding finding = find(correlations, reader, scores);
    put_finding(row, &finding);
    return true;
}

bool correlations_init(Correlations *correlations, const CorrelationSettings *settings,
                       const Table *table, const Names *by, Error *err) {
    OWNED_BY(names_free) Names kept = {0};
    names_add_all(&kept, &settings->y);
    names_add_all(&kept, &settings->x);
    names_add_all(&kept, &settings->controls);
    names_add_all(&kept, &settings->factors);
    *correlations = (Correlations){.settings = settings, .controls = NEW(size_t, kept.count)};
    const Tests tests = {"correlations", settings->y.count * settings->x.count,
                         correlations,   put_names,
                         put_heading,    put_cell};
    const ColumnUses uses = {.by = by,
                             .kept = &kept,
                             .x = settings->y.count,
                             .in_sequence = !settings->inference.independent,
                             .running = settings->running};
    return analysis_start(&correlations->analysis, tests, table, &uses,
                          settings->controls.count + settings->factors.count, &settings->inference,
                          err);
}

void correlations_free(Correlations *correlations) {
    forget_design(correlations);
    observations_free(&correlations->observations);
    analysis_free(&correlations->analysis);
    free(correlations->controls);
}
