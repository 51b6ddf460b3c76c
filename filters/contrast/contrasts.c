#include "contrast/contrasts.h"

#include "base/memory.h"
#include "stats/correlation.h"
#include "stats/shift.h"
#include "stats/significance.h"
#include "table/results.h"

typedef struct {
    Cell variable;
    Cell a;
    Cell b;
    Comparison comparison;
    Interval interval;
    double p;
    double p_naive;
    const char *status;
} Finding;

/* What one row, or one unit, gives to each side. NAN is nothing. */
typedef struct {
    double a;
    double b;
} Sides;

static void put_finding(ResultRow *row, const Finding *finding) {
    const Comparison *comparison = &finding->comparison;
    result_put(row, "variable", finding->variable);
    result_put(row, "a", finding->a);
    result_put(row, "b", finding->b);
    result_put(row, "test", cell_label(comparison->test));
    result_put(row, "n_a", (double)comparison->a.count);
    result_put(row, "n_b", (double)comparison->b.count);
    result_put(row, "mean_a", moments_mean(&comparison->a));
    result_put(row, "mean_b", moments_mean(&comparison->b));
    result_put(row, "sem_a", moments_sem(&comparison->a));
    result_put(row, "sem_b", moments_sem(&comparison->b));
    result_put(row, "difference", comparison->difference.value);
    result_put(row, "difference_low", finding->interval.from);
    result_put(row, "difference_high", finding->interval.to);
    result_put(row, "statistic", comparison->statistic);
    result_put(row, "df", comparison->ranked ? NAN : comparison->difference.df);
    result_put(row, "p", finding->p);
    result_put(row, "p_naive", finding->p_naive);
    result_put(row, "p_holm", CELL_MISSING);
    result_put(row, "stars", CELL_MISSING);
    result_put(row, "cohen_d", comparison->cohen_d);
    result_put(row, "hedges_g", comparison->hedges_g);
    result_put(row, "rank_biserial", comparison->rank_biserial);
    result_put(row, "p_shapiro", comparison->p_shapiro);
    result_put(row, "status", cell_label(finding->status));
}

bool contrasts_init(Contrasts *contrasts, const ContrastSettings *settings, const Table *table,
                    const Names *by, Error *err) {
    *contrasts = (Contrasts){.settings = settings};
    Collection *kept = &contrasts->collection;
    if (settings->between &&
        !levels_init(&contrasts->levels, table, settings->between, &settings->levels, err)) {
        return false;
    }
    if (!collection_init(kept, table, by, &settings->inference.unit, err) ||
        !collection_keep(kept, table, &settings->y, &contrasts->first_y, err) ||
        !collection_keep(kept, table, &settings->against, &contrasts->first_against, err)) {
        return false;
    }
    ResultRow heading = results_heading(&contrasts->result, &kept->groups, table);
    put_finding(&heading, &(Finding){.comparison.test = "", .status = ""});
    return results_check(&heading, err);
}

bool contrasts_collect(Contrasts *contrasts, const Table *table, Error *err) {
    if (!collection_check(&contrasts->collection, table, err)) {
        return false;
    }
    for (size_t row = 0; row < table->row_count; row++) {
        size_t level = LEVEL_A;
        if (contrasts->settings->between &&
            !levels_of_row(&contrasts->levels, table, row, &level, err)) {
            return false;
        }
        if (level != LEVEL_COUNT) {
            collection_add(&contrasts->collection, table, row, level);
        }
    }
    return groups_check_count(&contrasts->collection.groups, err);
}

void contrasts_free(Contrasts *contrasts) {
    collection_free(&contrasts->collection);
    levels_free(&contrasts->levels);
    table_free(&contrasts->result);
}

static size_t place_against(const Contrasts *contrasts, size_t variable) {
    return contrasts->first_against + (contrasts->settings->against.count > 1 ? variable : 0);
}

static Sides sides_of_record(const Contrasts *contrasts, const Cell *record, size_t variable) {
    const ContrastSettings *settings = contrasts->settings;
    double y = record[contrasts->first_y + variable];
    if (!isfinite(y)) {
        return (Sides){NAN, NAN};
    }
    if (settings->between) {
        return record[RECORD_LEVEL] == LEVEL_A ? (Sides){y, NAN} : (Sides){NAN, y};
    }
    double b = settings->against.count ? record[place_against(contrasts, variable)] : settings->mu;
    return isfinite(b) ? (Sides){y, b} : (Sides){NAN, NAN};
}

static Sides sides_of_unit(const Contrasts *contrasts, const Records *unit, size_t variable) {
    Moments a = {0};
    Moments b = {0};
    for (size_t i = 0; i < unit->count; i++) {
        Sides sides = sides_of_record(contrasts, records_at(unit, i), variable);
        if (!isnan(sides.a)) {
            moments_add(&a, sides.a);
        }
        if (!isnan(sides.b)) {
            moments_add(&b, sides.b);
        }
    }
    return (Sides){moments_mean(&a), moments_mean(&b)};
}

/* The test is paired if anything gives to both sides, and what gives to only one is then left out
 * and counted. */
static Comparison compare(const ContrastSettings *settings, const Sides *sides, size_t count,
                          size_t *left_out) {
    OWNED double *values = NEW(double, 2 * count);
    Samples samples = {.a = values, .b = values + count, .paired = !settings->between};
    for (size_t i = 0; i < count; i++) {
        samples.paired |= !isnan(sides[i].a) && !isnan(sides[i].b);
    }
    *left_out = 0;
    for (size_t i = 0; i < count; i++) {
        bool has_a = !isnan(sides[i].a);
        bool has_b = !isnan(sides[i].b);
        if (samples.paired && has_a != has_b) {
            ++*left_out;
            continue;
        }
        samples.a[samples.a_count] = sides[i].a;
        samples.b[samples.b_count] = sides[i].b;
        samples.a_count += has_a;
        samples.b_count += has_b;
    }
    Comparison comparison = comparison_of(&samples, settings->choice);
    if (!settings->between && !settings->against.count && !comparison.ranked) {
        comparison.test = "one-sample-t";
    }
    return comparison;
}

/* For a comparison of independent things. */
static void accept_comparison(const Inference *inference, size_t left_out, Finding *finding) {
    const Comparison *comparison = &finding->comparison;
    finding->p = comparison->p;
    finding->interval = student_interval(comparison->difference, inference->confidence);
    if (isnan(comparison->p)) {
        finding->status = "too few values that vary";
    } else if (comparison->least_p > SIGNIFICANCE_LEVEL) {
        finding->status = intern_format("so few values cannot give a rank test a p below %.3g",
                                        comparison->least_p);
    } else if (left_out > 0) {
        finding->status = intern_format("units left out for lack of a level: %zu", left_out);
    } else {
        finding->status = "ok";
    }
}

/* The shift test of y's correlation with the level, on ranks if the comparison was. */
static void test_by_shifting(const Inference *inference, const Sides *sides, size_t side_count,
                             Finding *finding) {
    size_t count = finding->comparison.a.count + finding->comparison.b.count;
    OWNED double *values = NEW(double, 2 * count);
    for (size_t i = 0, next = 0; i < side_count; i++) {
        bool is_a = !isnan(sides[i].a);
        if (is_a || !isnan(sides[i].b)) {
            values[next] = is_a;
            values[count + next++] = is_a ? sides[i].a : sides[i].b;
        }
    }
    size_t reach = shift_reach(count, (size_t)inference->shifts);
    CorrelationMethod method =
        finding->comparison.ranked ? CORRELATION_SPEARMAN : CORRELATION_PEARSON;
    finding->p = correlation_of((Observations){values, count, 0}, method, reach).p_shift;
    if (reach == 0) {
        finding->status = "too few rows for the shift test: p needs --independent or --unit";
    } else {
        finding->status = isnan(finding->p) ? "the level or y varies only at the ends" : "ok";
    }
}

static Finding name_finding(const Contrasts *contrasts, size_t variable) {
    const ContrastSettings *settings = contrasts->settings;
    Cell name = collection_name(&contrasts->collection, contrasts->first_y + variable);
    Finding finding = {name, name, settings->mu, .interval = {NAN, NAN}, .p = NAN};
    if (settings->between) {
        finding.a = contrasts->levels.cells[LEVEL_A];
        finding.b = contrasts->levels.cells[LEVEL_B];
    } else if (settings->against.count) {
        finding.b = collection_name(&contrasts->collection, place_against(contrasts, variable));
    }
    return finding;
}

static Finding find(const Contrasts *contrasts, const Records *records, Records by_unit,
                    size_t variable) {
    const ContrastSettings *settings = contrasts->settings;
    const Inference *inference = &settings->inference;
    Finding finding = name_finding(contrasts, variable);
    OWNED Sides *sides = NEW(Sides, records->count);
    for (size_t i = 0; i < records->count; i++) {
        sides[i] = sides_of_record(contrasts, records_at(records, i), variable);
    }
    size_t left_out;
    finding.comparison = compare(settings, sides, records->count, &left_out);
    finding.p_naive = finding.comparison.p;

    if (inference->unit.count) {
        size_t units = 0;
        while (by_unit.count > 0) {
            Records unit = records_next_unit(&by_unit);
            sides[units++] = sides_of_unit(contrasts, &unit, variable);
        }
        finding.comparison = compare(settings, sides, units, &left_out);
    }
    if (inference->unit.count || inference->independent) {
        accept_comparison(inference, left_out, &finding);
    } else if (settings->interleaved && records_repeat_trials(records)) {
        finding.status = REPEATED_TRIALS;
    } else if (settings->interleaved) {
        test_by_shifting(inference, sides, records->count, &finding);
    } else {
        finding.status = settings->between ? "p needs --unit or --independent or --interleaved"
                                           : "p needs --unit or --independent";
    }
    return finding;
}

void contrasts_add_group(Contrasts *contrasts, size_t group) {
    const Records *records = &contrasts->collection.records[group];
    bool has_units = contrasts->settings->inference.unit.count > 0;
    OWNED_BY(records_free) Records by_unit = has_units ? records_by_unit(records) : (Records){0};
    for (size_t variable = 0; variable < contrasts->settings->y.count; variable++) {
        Finding finding = find(contrasts, records, by_unit, variable);
        ResultRow row = results_add_row(&contrasts->result, &contrasts->collection.groups, group);
        put_finding(&row, &finding);
    }
}
