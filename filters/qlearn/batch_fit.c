#include "qlearn/batch_fit.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "cli/report.h"
#include "qlearn/cohort/pooling.h"
#include "qlearn/results.h"
#include "qlearn/trial_columns.h"
#include "stats/line_fit.h"
#include "stats/random.h"
#include "stats/student.h"

typedef struct {
    FitEstimate *estimates;
    size_t count;
    DriftEstimate drift;
} SubjectFits;

typedef struct {
    const Study *study;
    Stages stages; /* none when the count is zero */
    TrialColumns added;
    Table *trials;
    Table fits;
    Table drift;
    DriftTest drift_test; /* it has no model where it does not apply */
    FitEstimate *pooled;  /* with --prior cohort, for each subject */
    size_t first;         /* the subject of results[0] */
    SubjectFits *results;
    size_t unfitted_count;
} BatchFit;

static void batch_free(BatchFit *batch) {
    table_free(&batch->fits);
    table_free(&batch->drift);
    drift_test_free(&batch->drift_test);
    free(batch->pooled);
    free(batch->results);
}

/* Runs the values once through all the trials, each under the fit whose share holds it. */
static void fill_trials(const BatchFit *batch, const Trials *trials, const SubjectFits *results,
                        const Window *shares) {
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, batch->study->model, &results->estimates[0].parameters);
    for (size_t s = 0; s < results->count; s++) {
        const FitEstimate *estimate = &results->estimates[s];
        agent.parameters = estimate->parameters;
        for (size_t t = shares[s].first; t < shares[s].end; t++) {
            trial_columns_fill(&batch->added, batch->trials, trials, t,
                               estimate->fitted ? &agent : NULL);
            if (batch->stages.count > 0 && estimate->fitted) {
                Cell *stages = batch->trials->columns[batch->added.stage].cells;
                stages[trials->items[t].row] = (double)estimate->stage;
            }
        }
    }
}

static DriftEstimate untested(const char *reason) {
    return (DriftEstimate){NAN, NAN, {NAN, NAN, NAN, NAN, NAN, 0}, reason};
}

/* The quantity `bias`, if it is made of two or more parameters that are all fitted. */
static size_t find_bias(const Model *model) {
    for (size_t q = 0; q < model->quantity_count; q++) {
        const uint32_t parts = model->quantities[q].depends_on;
        bool is_bias = strcmp(model->quantities[q].name, "bias") == 0 && (parts & (parts - 1)) != 0;
        for (size_t p = 0; p < model->parameter_count; p++) {
            is_bias &= !(parts >> p & 1) || model->parameters[p].fitted;
        }
        if (is_bias) {
            return q;
        }
    }
    return NO_INDEX;
}

static DriftEstimate test_drift(const BatchFit *batch, size_t subject, const SubjectFits *results) {
    const size_t bias = find_bias(batch->study->model);
    if (bias == NO_INDEX) {
        return untested("needs_two_fitted_rates");
    }
    LineFit line = {0};
    for (size_t s = 0; s < results->count; s++) {
        line_fit_add(&line, (double)results->estimates[s].stage,
                     results->estimates[s].values[bias]);
    }
    const Estimate slope = {line.xx > 0 ? line_fit_slope(&line) : NAN, line_fit_slope_error(&line),
                            (double)results->count - 2};
    const QlearnSettings *settings = batch->study->settings;
    DriftEstimate drift =
        untested(settings->resamples > 0 ? "needs_two_fitted_rates" : "no_resamples");
    drift.slope = slope.value;
    drift.p_naive = student_p(slope);
    if (batch->drift_test.model) {
        gsl_rng *rng = random_new((uint64_t)settings->seed, subject);
        drift.test = drift_test_run(&batch->drift_test, &batch->study->subjects.items[subject],
                                    (size_t)settings->resamples, rng);
        drift.status = isnan(drift.test.p) ? "not_fitted" : "ok";
        gsl_rng_free(rng);
    }
    return drift;
}

static size_t scored_count(const Trials *trials) {
    return trials_scored_count(trials, (Window){0, trials->count});
}

static void fit_subject(void *context, size_t offset) {
    const BatchFit *batch = context;
    const Study *study = batch->study;
    const Trials *trials = &study->subjects.items[batch->first + offset];
    const bool staged =
        batch->stages.count > 0 && scored_count(trials) >= stages_need(batch->stages);
    SubjectFits *results = &batch->results[offset];
    results->count = staged ? batch->stages.count : 1;
    results->estimates = NEW(FitEstimate, results->count);

    OWNED Window *windows = NEW(Window, results->count);
    OWNED Window *shares = NEW(Window, results->count);
    windows[0] = shares[0] = (Window){0, trials->count};
    if (staged) {
        stages_place(batch->stages, trials, windows, shares);
    }
    OWNED_BY(cutter_free) WindowCutter cutter;
    cutter_init(&cutter, study->model, study->settings->start, SIZE_MAX);
    for (size_t s = 0; s < results->count; s++) {
        FitEstimate *estimate = &results->estimates[s];
        if (batch->pooled) {
            *estimate = batch->pooled[batch->first + offset];
        } else if (batch->stages.count > 0 && !staged) {
            *estimate = estimate_unfitted(study->model, trials, 0, windows[s]);
        } else {
            *estimate = estimate_window(study, trials, s + 1, windows[s], &cutter, NULL);
            cutter_carry(&cutter, &estimate->parameters);
        }
    }
    fill_trials(batch, trials, results, shares);
    results->drift =
        staged ? test_drift(batch, batch->first + offset, results) : untested("too_few_trials");
}

static bool add_rows(BatchFit *batch, size_t subject, const SubjectFits *results, Error *err) {
    for (size_t s = 0; s < results->count; s++) {
        const FitEstimate *estimate = &results->estimates[s];
        if (estimate_failed(estimate)) {
            return study_explain_failure(batch->study, batch->trials, subject,
                                         &estimate->parameters, err);
        }
        fits_add_row(&batch->fits, batch->study, subject, estimate);
    }
    if (batch->stages.count > 0) {
        drift_add_row(&batch->drift, batch->study, subject, &results->drift);
    }
    batch->unfitted_count += !results->estimates[0].fitted;
    return true;
}

/* Subjects go in lots, between which the main thread shows progress and notices Ctrl-C. */
static bool fit_subjects(BatchFit *batch, const Stage *stage, Error *err) {
    const size_t total = batch->study->subjects.count;
    const size_t lot = parallel_threads() * (batch->stages.count > 0 ? 8 : 128);
    bool ok = true;
    batch->results = NEW(SubjectFits, lot);
    for (batch->first = 0; ok && batch->first < total; batch->first += lot) {
        if (!stage_progress(stage, batch->first, total, err)) {
            return false;
        }
        const size_t count = size_min(lot, total - batch->first);
        parallel_for(count, fit_subject, batch);
        for (size_t i = 0; i < count; i++) {
            ok = ok && add_rows(batch, batch->first + i, &batch->results[i], err);
            free(batch->results[i].estimates);
        }
    }
    report_progress_end();
    if (ok && batch->unfitted_count > 0) {
        WARN("%zu of %zu groups had too few trials to fit, and are flagged", batch->unfitted_count,
             total);
    }
    return ok;
}

static bool check_stages(const BatchFit *batch, Error *err) {
    const Subjects *subjects = &batch->study->subjects;
    size_t longest = 0;
    for (size_t i = 0; i < subjects->count; i++) {
        longest = size_max(longest, scored_count(&subjects->items[i]));
    }
    return longest >= stages_need(batch->stages) ||
           FAIL(err,
                "%zu stages of %zu trials need %zu valid trials, but %s has %zu; give a smaller "
                "--window",
                batch->stages.count, batch->stages.size, stages_need(batch->stages),
                subjects->count > 1 ? "the longest group" : "the table", longest);
}

static bool prepare_stages(BatchFit *batch, Error *err) {
    const Study *study = batch->study;
    return check_stages(batch, err) && drift_declare(&batch->drift, study, batch->trials, err) &&
           (study->settings->resamples == 0 || !drift_applies(study->model) ||
            drift_test_init(&batch->drift_test, study->model, study->settings->model, err));
}

static bool pool(BatchFit *batch, Stage *stage, Error *err) {
    batch->pooled = NEW(FitEstimate, batch->study->subjects.count);
    return pool_subjects(stage, batch->study, batch->trials, batch->pooled, err);
}

bool batch_fit(Stage *stage, Study *study, Table *trials, Error *err) {
    const QlearnSettings *settings = study->settings;
    OWNED_BY(batch_free)
    BatchFit batch = {
        .study = study,
        .stages = {(size_t)settings->stages, (size_t)settings->window},
        .trials = trials,
    };
    const bool staged = batch.stages.count > 0;
    return study_init(study, &stage->by, trials, err) && study_read(study, trials, err) &&
           trial_columns_add(&batch.added, stage, study, trials, err) &&
           fits_declare(&batch.fits, study, trials, err) &&
           (!staged || prepare_stages(&batch, err)) &&
           (!settings_ask_for_cohort(settings) || pool(&batch, stage, err)) &&
           fit_subjects(&batch, stage, err) &&
           stage_put_rows(stage, stage_prefixed(stage, "fits"), &batch.fits, err) &&
           (!staged || stage_put_rows(stage, stage_prefixed(stage, "drift"), &batch.drift, err));
}
