#include "contrast/contrasts.h"

#include "base/memory.h"
#include "stats/ranks.h"
#include "stats/series.h"
#include "stats/significance.h"

typedef struct {
    Comparison comparison;
    double difference;
    Interval interval;
    double p;
    double p_naive;
    const char *test_naive;
    const char *status;
} ContrastResult;

static void put_result(ResultRow *row, const ContrastResult *result) {
    const Comparison *comparison = &result->comparison;
    result_put_word(row, "test", comparison->test);
    result_put(row, "n_a", (double)comparison->a.count);
    result_put(row, "n_b", (double)comparison->b.count);
    result_put(row, "mean_a", moments_mean(&comparison->a));
    result_put(row, "mean_b", moments_mean(&comparison->b));
    result_put(row, "sem_a", moments_sem(&comparison->a));
    result_put(row, "sem_b", moments_sem(&comparison->b));
    result_put(row, "difference", result->difference);
    result_put_interval(row, "difference", result->interval);
    result_put(row, "statistic", comparison->statistic);
    result_put(row, "df", comparison->ranked ? NAN : comparison->difference.df);
    result_put_exact(row, "p", result->p);
    result_put_exact(row, "p_naive", result->p_naive);
    result_put_exact(row, "p_holm", CELL_MISSING);
    result_put_exact(row, "stars", CELL_MISSING);
    result_put(row, "cohen_d", comparison->cohen_d);
    result_put(row, "hedges_g", comparison->hedges_g);
    result_put(row, "rank_biserial", comparison->rank_biserial);
    result_put(row, "p_shapiro", comparison->p_shapiro);
    result_put_word(row, "status", result->status);
    result_put_word(row, "test_naive", result->test_naive);
}

/* The kept columns are each y, and then each to compare it against. */
static TestPlaces places_of(const ContrastSettings *settings, size_t test) {
    size_t against =
        PLACE_FIRST_KEPT + settings->y.count + (settings->against.count > 1 ? test : 0);
    return (TestPlaces){.y = PLACE_FIRST_KEPT + test,
                        .x = settings->against.count ? against : PLACE_LEVEL};
}

static void put_names(void *context, ResultRow *row, size_t test) {
    const Contrasts *contrasts = context;
    const ContrastSettings *settings = contrasts->settings;
    const Collection *collection = &contrasts->analysis.collection;
    TestPlaces places = places_of(settings, test);
    Cell name = cell_label(collection_kept(collection, places.y)->name);
    Cell other = settings->against.count ? cell_label(collection_kept(collection, places.x)->name)
                                         : settings->mu;
    result_put(row, "variable", name);
    result_put(row, "a", settings->between ? contrasts->levels.cells[LEVEL_A] : name);
    result_put(row, "b", settings->between ? contrasts->levels.cells[LEVEL_B] : other);
}

static void put_heading(void *context, ResultRow *heading) {
    (void)context;
    put_result(heading, &(ContrastResult){.comparison.test = "", .status = "", .test_naive = ""});
}

/* Units, or rows that are declared independent. The test is about the difference that is reported,
 * so it is on ranks only if that was asked for. */
static void test_independent(Contrasts *contrasts, const CellReader *reader, NullScores *scores,
                             ContrastResult *result) {
    const ContrastSettings *settings = contrasts->settings;
    bool has_units = settings->inference.unit.count > 0;
    TestFamily family = settings->family == TESTS_RANK ? TESTS_RANK : TESTS_T;
    Comparer *comparer = has_units ? &contrasts->of_units : &contrasts->of_rows;
    Sides *sides = &contrasts->sides;
    Comparison *comparison = &result->comparison;
    bool averaged = has_units && sides_average_units(sides, &contrasts->observations);
    if (averaged || comparison->ranked != (family == TESTS_RANK)) {
        *comparison = comparison_of(comparer, &sides->samples, family);
    }
    result->p = comparison->p;
    result->difference =
        comparison_estimate(comparer, &sides->samples, comparison, &result->interval);
    if (isnan(comparison->p)) {
        result->status = size_min(comparison->a.count, comparison->b.count) < 2 ? "too_few_values"
                                                                                : "no_variation";
        return;
    }
    if (comparison->least_p > SIGNIFICANCE_LEVEL) {
        result->status = "too_few_for_rank_test";
    } else {
        result->status = sides->left_out > 0 ? "units_left_out" : "ok";
    }
    if (scores->resamples) {
        sides_score(sides, comparison, settings->equal_variance,
                    has_units ? reader->records->unit_count : reader->most_rows, scores);
    }
}

static void test_interleaved(Contrasts *contrasts, NullScores *scores, ContrastResult *result) {
    const ContrastSettings *settings = contrasts->settings;
    const Observations *observations = &contrasts->observations;
    size_t count = observations->design.count;
    if (observations->changed) {
        OWNED double *is_a = NEW(double, count);
        for (size_t i = 0; i < count; i++) {
            is_a[i] = observations->design.x[i] == LEVEL_A;
        }
        Design design = observations->design;
        design.x = is_a;
        sequence_test_free(&contrasts->sequence);
        contrasts->sequence =
            sequence_test_of(&design, shift_reach(count, (size_t)settings->inference.shifts));
        RESIZE(contrasts->y, count);
    }
    memcpy(contrasts->y, observations->y, count * sizeof *contrasts->y);
    if (settings->family == TESTS_RANK) {
        ranks_assign(contrasts->y, count, contrasts->y);
    }
    series_centre(contrasts->y, count);
    SequenceResult shifted = null_scores_test_sequence(scores, &contrasts->sequence, contrasts->y);
    double effect =
        settings->family == TESTS_RANK ? result->comparison.rank_biserial : result->difference;
    bool reversed = shifted.p <= SIGNIFICANCE_LEVEL && shifted.rho * effect < 0;
    result->p = shifted.p;
    result->status = reversed ? "sign_reversed" : shifted.status;
}

static bool put_cell(void *context, ResultRow *row, size_t test, CellReader *reader,
                     NullScores *scores, Error *err) {
    Contrasts *contrasts = context;
    const ContrastSettings *settings = contrasts->settings;
    TestPlaces places = places_of(settings, test);
    if (!observe(&contrasts->observations, reader, &places, err)) {
        return false;
    }
    contrasts->of_rows.brief = contrasts->of_units.brief = reader->collection->grid.cell_count > 1;
    sides_of_rows(&contrasts->sides, &contrasts->observations);
    Comparison naive =
        comparison_of(&contrasts->of_rows, &contrasts->sides.samples, settings->family);
    ContrastResult result = {.comparison = naive,
                             .difference = naive.difference.value,
                             .interval = {NAN, NAN},
                             .p = NAN,
                             .p_naive = naive.p,
                             .test_naive = naive.test};
    if (settings->inference.unit.count || settings->inference.independent) {
        test_independent(contrasts, reader, scores, &result);
    } else if (!settings->interleaved) {
        result.status = "p_needs_unit_or_independent";
    } else if (reader->collection->parts.not_trials) {
        result.status = "rows_are_not_trials";
    } else {
        test_interleaved(contrasts, scores, &result);
    }
    put_result(row, &result);
    return true;
}

bool contrasts_init(Contrasts *contrasts, const ContrastSettings *settings, const Table *table,
                    const Names *by, Error *err) {
    SidesKind kind = settings->against.count ? SIDES_COLUMN : SIDES_NUMBER;
    kind = settings->between ? SIDES_LEVELS : kind;
    const Comparer comparer = {.equal_variance = settings->equal_variance,
                               .against_number = kind == SIDES_NUMBER,
                               .confidence = settings->inference.confidence};
    *contrasts = (Contrasts){.settings = settings,
                             .sides = {.kind = kind, .mu = settings->mu},
                             .of_rows = comparer,
                             .of_units = comparer};
    if (settings->between &&
        !levels_init(&contrasts->levels, table, settings->between, &settings->levels, err)) {
        return false;
    }
    OWNED_BY(names_free) Names kept = {0};
    names_add_all(&kept, &settings->y);
    names_add_all(&kept, &settings->against);
    const Tests tests = {"contrasts", settings->y.count, contrasts,
                         put_names,   put_heading,       put_cell};
    const ColumnUses uses = {.by = by,
                             .kept = &kept,
                             .between = settings->between,
                             .in_sequence = settings->interleaved};
    return analysis_start(&contrasts->analysis, tests, table, &uses, 0, &settings->inference, err);
}

static bool collect(void *context, const Table *rows, Error *err) {
    Contrasts *contrasts = context;
    for (size_t row = 0; row < rows->row_count; row++) {
        size_t level = LEVEL_A;
        if (contrasts->settings->between &&
            !levels_of_row(&contrasts->levels, rows, row, &level, err)) {
            return false;
        }
        if (level != LEVEL_COUNT &&
            !collection_add(&contrasts->analysis.collection, rows, row, level, NULL, err)) {
            return false;
        }
    }
    return true;
}

bool contrasts_collect(Contrasts *contrasts, const Table *table, Error *err) {
    return collection_read(&contrasts->analysis.collection, table, collect, contrasts, err);
}

void contrasts_free(Contrasts *contrasts) {
    analysis_free(&contrasts->analysis);
    levels_free(&contrasts->levels);
    observations_free(&contrasts->observations);
    sides_free(&contrasts->sides);
    comparer_free(&contrasts->of_rows);
    comparer_free(&contrasts->of_units);
    sequence_test_free(&contrasts->sequence);
    free(contrasts->y);
}
