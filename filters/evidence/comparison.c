#include "evidence/comparison.h"

#include "base/memory.h"
#include "cli/report.h"
#include "evidence/selection.h"
#include "table/results.h"

#include <gsl/gsl_statistics_double.h>

typedef struct {
    const Table *fits;
    const Column *columns; /* from FIT_MODEL on */
    Groups groups;
    Groups models;
    Groups subjects; /* by group and unit */
    size_t model_count;
    size_t *rows; /* by subject and then model, counted from 1; 0 where there is no fit */
    size_t left_out;
} ModelComparison;

/* What is known of one model in one group. */
typedef struct {
    Cell model;
    double subject_count;
    double log_evidence;
    double greatest; /* log evidence, of any model */
    double best_count;
    double frequency;
    double exceedance;
    double omnibus_risk;
} ModelScore;

static void comparison_free(ModelComparison *comparison) {
    groups_free(&comparison->groups);
    groups_free(&comparison->models);
    groups_free(&comparison->subjects);
    free(comparison->rows);
}

static void put_score(ResultRow *row, const ModelScore *score, size_t model_count) {
    double risk = score->omnibus_risk;
    result_put(row, "model", score->model);
    result_put(row, "subjects", score->subject_count);
    result_put(row, "log_evidence", score->log_evidence);
    result_put(row, "difference", score->log_evidence - score->greatest);
    result_put(row, "best", score->best_count);
    result_put(row, "frequency", score->frequency);
    result_put(row, "exceedance", score->exceedance);
    result_put(row, "protected_exceedance",
               (1 - risk) * score->exceedance + risk / (double)model_count);
    result_put(row, "omnibus_risk", risk);
}

static bool count_models(ModelComparison *comparison, Error *err) {
    for (size_t row = 0; row < comparison->fits->row_count; row++) {
        groups_of_row(&comparison->models, comparison->fits, row);
        groups_of_row(&comparison->subjects, comparison->fits, row);
    }
    comparison->model_count = groups_count(&comparison->models);
    if (comparison->model_count < 2 || comparison->model_count > MAX_MODELS) {
        return FAIL(err,
                    "a comparison needs the fits of 2 to %d models, but the input has %zu; give "
                    "each qlearn its own --prefix",
                    MAX_MODELS, comparison->model_count);
    }
    return groups_check_count(&comparison->subjects, err);
}

static const char *describe(const ModelComparison *comparison, size_t subject) {
    return comparison->subjects.column_count > 0
               ? groups_describe(&comparison->subjects, comparison->fits, subject)
               : "the subject";
}

static bool place_rows(ModelComparison *comparison, Error *err) {
    const Cell *trial_counts = comparison->columns[FIT_TRIAL_COUNT].cells;
    size_t subject_count = groups_count(&comparison->subjects);
    comparison->rows = NEW(size_t, (subject_count * comparison->model_count));
    OWNED size_t *latest = NEW(size_t, subject_count);
    for (size_t row = 0; row < comparison->fits->row_count; row++) {
        size_t subject = groups_of_row(&comparison->subjects, comparison->fits, row);
        size_t *place =
            &comparison->rows[subject * comparison->model_count +
                              groups_of_row(&comparison->models, comparison->fits, row)];
        if (*place > 0) {
            return FAIL(err, "%s has several fits of %s; give --by, as in --by stage, or --unit",
                        describe(comparison, subject),
                        cell_name(comparison->columns[FIT_MODEL].cells[row]));
        }
        if (latest[subject] > 0 &&
            !cell_equal(trial_counts[latest[subject] - 1], trial_counts[row])) {
            return FAIL(err, "%s has %g trials in one fit and %g in another; fit the same trials",
                        describe(comparison, subject), trial_counts[latest[subject] - 1],
                        trial_counts[row]);
        }
        *place = latest[subject] = row + 1;
    }
    return true;
}

/* Copies the subject's log evidences, and says whether it has them all. */
static bool read_subject(const ModelComparison *comparison, size_t subject, double *log_evidences) {
    bool complete = true;
    for (size_t m = 0; m < comparison->model_count; m++) {
        size_t row = comparison->rows[subject * comparison->model_count + m];
        log_evidences[m] = row > 0 ? comparison->columns[FIT_LOG_EVIDENCE].cells[row - 1] : NAN;
        complete &= isfinite(log_evidences[m]) != 0;
    }
    return complete;
}

static void add_group(const ModelComparison *comparison, size_t group, const double *log_evidences,
                      size_t count, Table *result) {
    size_t size = comparison->model_count;
    double sums[MAX_MODELS] = {0};
    double best_counts[MAX_MODELS] = {0};
    for (const double *row = log_evidences; row < log_evidences + count * size; row += size) {
        best_counts[gsl_stats_max_index(row, 1, size)]++;
        for (size_t m = 0; m < size; m++) {
            sums[m] += row[m];
        }
    }
    ModelSelection selection = select_models(log_evidences, count, size);
    for (size_t m = 0; m < size; m++) {
        Cell model = groups_cells(&comparison->models, m)[0];
        ModelScore score = {model,
                            (double)count,
                            sums[m],
                            gsl_stats_max(sums, 1, size),
                            best_counts[m],
                            selection.frequencies[m],
                            selection.exceedances[m],
                            selection.omnibus_risk};
        ResultRow row = results_add_row(result, &comparison->groups, group);
        put_score(&row, count > 0 ? &score : &(ModelScore){model, 0, NAN, NAN, 0, NAN, NAN, NAN},
                  size);
    }
}

static bool add_groups(ModelComparison *comparison, Table *result, Error *err) {
    size_t subject_count = groups_count(&comparison->subjects);
    OWNED_BY(partition_free)
    Partition partition = groups_partition(&comparison->groups, comparison->fits);
    OWNED bool *seen = NEW(bool, subject_count);
    OWNED double *log_evidences = NEW(double, (subject_count * comparison->model_count));
    for (size_t g = 0; g < partition.count; g++) {
        size_t count = 0;
        for (size_t i = partition.starts[g]; i < partition.starts[g + 1]; i++) {
            size_t subject =
                groups_of_row(&comparison->subjects, comparison->fits, partition.rows[i]);
            if (!seen[subject]) {
                bool complete = read_subject(comparison, subject,
                                             log_evidences + count * comparison->model_count);
                count += complete;
                comparison->left_out += !complete;
            }
            seen[subject] = true;
        }
        add_group(comparison, g, log_evidences, count, result);
    }
    if (comparison->left_out == subject_count) {
        return FAIL(err, "no subject has a log_evidence under every model; fit the same subjects, "
                         "with priors that are not flat");
    }
    if (comparison->left_out > 0) {
        WARN("%zu of %zu subjects lack a log_evidence under some model, and are left out",
             comparison->left_out, subject_count);
    }
    return true;
}

bool compare_fits(const FitTables *fits, const Table *gathered, Table *result, Error *err) {
    OWNED_BY(names_free) Names subject = {0};
    names_add_all(&subject, &fits->by);
    names_add_all(&subject, &fits->unit);
    OWNED_BY(comparison_free)
    ModelComparison comparison = {gathered, gathered->columns + subject.count};
    const char *model = comparison.columns[FIT_MODEL].name;
    if (!groups_init(&comparison.groups, gathered, &fits->by, err) ||
        !groups_init(&comparison.subjects, gathered, &subject, err) ||
        !groups_init(&comparison.models, gathered, &(Names){1, 1, &model}, err)) {
        return false;
    }
    ResultRow heading = results_heading(result, &comparison.groups, gathered);
    put_score(&heading, &(ModelScore){0}, 1);
    return results_check(&heading, err) && count_models(&comparison, err) &&
           place_rows(&comparison, err) && add_groups(&comparison, result, err);
}
