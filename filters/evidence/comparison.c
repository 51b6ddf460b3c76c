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
} Contest;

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
} Standing;

static void contest_free(Contest *contest) {
    groups_free(&contest->groups);
    groups_free(&contest->models);
    groups_free(&contest->subjects);
    free(contest->rows);
}

static void put_standing(ResultRow *row, const Standing *standing, size_t model_count) {
    double risk = standing->omnibus_risk;
    result_put(row, "model", standing->model);
    result_put(row, "subjects", standing->subject_count);
    result_put(row, "log_evidence", standing->log_evidence);
    result_put(row, "difference", standing->log_evidence - standing->greatest);
    result_put(row, "best", standing->best_count);
    result_put(row, "frequency", standing->frequency);
    result_put(row, "exceedance", standing->exceedance);
    result_put(row, "protected_exceedance",
               (1 - risk) * standing->exceedance + risk / (double)model_count);
    result_put(row, "omnibus_risk", risk);
}

static bool count_models(Contest *contest, Error *err) {
    for (size_t row = 0; row < contest->fits->row_count; row++) {
        groups_of_row(&contest->models, contest->fits, row);
        groups_of_row(&contest->subjects, contest->fits, row);
    }
    contest->model_count = groups_count(&contest->models);
    if (contest->model_count < 2 || contest->model_count > MAX_MODELS) {
        return FAIL(err,
                    "a comparison needs the fits of 2 to %d models, but the input has %zu; give "
                    "each qlearn its own --prefix",
                    MAX_MODELS, contest->model_count);
    }
    return groups_check_count(&contest->subjects, err);
}

static const char *describe(const Contest *contest, size_t subject) {
    return contest->subjects.column_count > 0
               ? groups_describe(&contest->subjects, contest->fits, subject)
               : "the subject";
}

static bool place_rows(Contest *contest, Error *err) {
    const Cell *trial_counts = contest->columns[FIT_TRIAL_COUNT].cells;
    size_t subject_count = groups_count(&contest->subjects);
    contest->rows = NEW(size_t, (subject_count * contest->model_count));
    OWNED size_t *latest = NEW(size_t, subject_count);
    for (size_t row = 0; row < contest->fits->row_count; row++) {
        size_t subject = groups_of_row(&contest->subjects, contest->fits, row);
        size_t *place = &contest->rows[subject * contest->model_count +
                                       groups_of_row(&contest->models, contest->fits, row)];
        if (*place > 0) {
            return FAIL(err, "%s has several fits of %s; give --by, as in --by stage, or --unit",
                        describe(contest, subject),
                        cell_name(contest->columns[FIT_MODEL].cells[row]));
        }
        if (latest[subject] > 0 &&
            !cell_equal(trial_counts[latest[subject] - 1], trial_counts[row])) {
            return FAIL(err, "%s has %g trials in one fit and %g in another; fit the same trials",
                        describe(contest, subject), trial_counts[latest[subject] - 1],
                        trial_counts[row]);
        }
        *place = latest[subject] = row + 1;
    }
    return true;
}

/* Copies the subject's log evidences, and says whether it has them all. */
static bool read_subject(const Contest *contest, size_t subject, double *log_evidences) {
    bool complete = true;
    for (size_t m = 0; m < contest->model_count; m++) {
        size_t row = contest->rows[subject * contest->model_count + m];
        log_evidences[m] = row > 0 ? contest->columns[FIT_LOG_EVIDENCE].cells[row - 1] : NAN;
        complete &= isfinite(log_evidences[m]) != 0;
    }
    return complete;
}

static void add_group(const Contest *contest, size_t group, const double *log_evidences,
                      size_t count, Table *result) {
    size_t size = contest->model_count;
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
        Cell model = groups_cells(&contest->models, m)[0];
        Standing standing = {model,
                             (double)count,
                             sums[m],
                             gsl_stats_max(sums, 1, size),
                             best_counts[m],
                             selection.frequencies[m],
                             selection.exceedances[m],
                             selection.omnibus_risk};
        ResultRow row = results_add_row(result, &contest->groups, group);
        put_standing(
            &row, count > 0 ? &standing : &(Standing){model, 0, NAN, NAN, 0, NAN, NAN, NAN}, size);
    }
}

static bool add_groups(Contest *contest, Table *result, Error *err) {
    size_t subject_count = groups_count(&contest->subjects);
    OWNED_BY(partition_free)
    Partition partition = groups_partition(&contest->groups, contest->fits);
    OWNED bool *seen = NEW(bool, subject_count);
    OWNED double *log_evidences = NEW(double, (subject_count * contest->model_count));
    for (size_t g = 0; g < partition.count; g++) {
        size_t count = 0;
        for (size_t i = partition.starts[g]; i < partition.starts[g + 1]; i++) {
            size_t subject = groups_of_row(&contest->subjects, contest->fits, partition.rows[i]);
            if (!seen[subject]) {
                bool complete =
                    read_subject(contest, subject, log_evidences + count * contest->model_count);
                count += complete;
                contest->left_out += !complete;
            }
            seen[subject] = true;
        }
        add_group(contest, g, log_evidences, count, result);
    }
    if (contest->left_out == subject_count) {
        return FAIL(err, "no subject has a log_evidence under every model; fit the same subjects, "
                         "with priors that are not flat");
    }
    if (contest->left_out > 0) {
        WARN("%zu of %zu subjects lack a log_evidence under some model, and are left out",
             contest->left_out, subject_count);
    }
    return true;
}

bool compare_fits(const FitTables *fits, const Table *gathered, Table *result, Error *err) {
    OWNED_BY(names_free) Names subject = {0};
    names_add_all(&subject, &fits->by);
    names_add_all(&subject, &fits->unit);
    OWNED_BY(contest_free) Contest contest = {gathered, gathered->columns + subject.count};
    const char *model = contest.columns[FIT_MODEL].name;
    if (!groups_init(&contest.groups, gathered, &fits->by, err) ||
        !groups_init(&contest.subjects, gathered, &subject, err) ||
        !groups_init(&contest.models, gathered, &(Names){1, 1, &model}, err)) {
        return false;
    }
    ResultRow heading = results_heading(result, &contest.groups, gathered);
    put_standing(&heading, &(Standing){0}, 1);
    return results_check(&heading, err) && count_models(&contest, err) &&
           place_rows(&contest, err) && add_groups(&contest, result, err);
}
