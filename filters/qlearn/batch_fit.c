#include "qlearn/batch_fit.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "cli/report.h"
#include "learn/choice/cohort.h"
#include "qlearn/results.h"
#include "qlearn/trace.h"
#include "stats/random.h"
#include "stats/student.h"

#include <gsl/gsl_fit.h>

typedef struct {
    FitEstimate *estimates;
    size_t count;
    DriftEstimate drift;
} Findings;

typedef struct {
    const Subjects *subjects;
    Specification specification;
    Stages stages; /* none when the count is zero */
    Trace trace;
    Table *trials;
    Table fits;
    Table drift;
    size_t first; /* the subject of findings[0] */
    Findings *findings;
} Study;

static void study_free(Study *study) {
    table_free(&study->fits);
    table_free(&study->drift);
    free(study->findings);
}

/* Runs the values once through all the trials, each under the fit whose share holds it. */
static void trace_subject(const Study *study, const Subject *subject, const Findings *findings,
                          const Window *shares) {
    OWNED_BY(learner_free) ChoiceLearner learner;
    learner_init(&learner, &study->specification.model, subject->sequence.context_count);
    for (size_t s = 0; s < findings->count; s++) {
        const FitEstimate *estimate = &findings->estimates[s];
        learner_set(&learner, &estimate->fit.parameters);
        for (size_t t = shares[s].first; t < shares[s].end; t++) {
            trace_trial(&study->trace, study->trials, subject, t,
                        estimate->fitted ? &learner : NULL);
            if (study->stages.count > 0 && estimate->fitted) {
                Cell *stages = study->trials->columns[study->trace.stage].cells;
                stages[subject->sources[t].row] = (double)estimate->stage;
            }
        }
    }
}

static DriftEstimate untested(const char *reason) {
    return (DriftEstimate){NAN, NAN, {NAN, NAN, NAN, NAN, 0}, reason};
}

static Estimate regress_bias_on_stage(const Findings *findings) {
    OWNED double *stages = NEW(double, findings->count);
    OWNED double *biases = NEW(double, findings->count);
    for (size_t s = 0; s < findings->count; s++) {
        stages[s] = (double)findings->estimates[s].stage;
        biases[s] = parameters_bias(&findings->estimates[s].fit.parameters);
    }
    double slope;
    double variance;
    double unused[4];
    gsl_fit_linear(stages, 1, biases, 1, findings->count, &unused[0], &slope, &unused[1],
                   &unused[2], &variance, &unused[3]);
    return (Estimate){slope, sqrt(variance), (double)findings->count - 2};
}

static DriftEstimate test_drift(const Study *study, size_t index, const Findings *findings) {
    const ChoiceModel *model = &study->specification.model;
    const ChoiceSettings *settings = study->subjects->settings;
    if (!model->fitted[ALPHA_POS] || !model->fitted[ALPHA_NEG]) {
        return untested("needs_two_fitted_rates");
    }
    DriftEstimate drift = untested("no_resamples");
    if (settings->resamples > 0) {
        gsl_rng *rng = random_new((uint64_t)settings->seed, index);
        drift.test = drift_test(model, study->subjects->items[index].sequence,
                                (size_t)settings->resamples, rng);
        drift.status = "ok";
        gsl_rng_free(rng);
    }
    Estimate slope = regress_bias_on_stage(findings);
    drift.slope = slope.value;
    drift.p_naive = student_p(slope);
    return drift;
}

static bool fills_stages(const Study *study, const Subject *subject) {
    return sequence_scored_count(subject->sequence) >= stages_need(study->stages);
}

static void study_subject(void *context, size_t offset) {
    const Study *study = context;
    const ChoiceSettings *settings = study->subjects->settings;
    const Subject *subject = &study->subjects->items[study->first + offset];
    bool staged = study->stages.count > 0 && fills_stages(study, subject);
    Findings *findings = &study->findings[offset];
    findings->count = staged ? study->stages.count : 1;
    findings->estimates = NEW(FitEstimate, findings->count);

    OWNED Window *windows = NEW(Window, findings->count);
    OWNED Window *shares = NEW(Window, findings->count);
    windows[0] = shares[0] = (Window){0, subject->sequence.count};
    if (staged) {
        stages_place(study->stages, subject->sequence, windows, shares);
    }
    OWNED_BY(cutter_free) WindowCutter cutter;
    cutter_init(&cutter, &study->specification.model, settings->start);
    for (size_t s = 0; s < findings->count; s++) {
        findings->estimates[s] =
            study->stages.count > 0 && !staged
                ? estimate_unfitted(subject, 0, windows[s])
                : estimate_window(settings, subject, s + 1, windows[s], &cutter, NULL);
    }
    trace_subject(study, subject, findings, shares);
    findings->drift =
        staged ? test_drift(study, study->first + offset, findings) : untested("too_few_trials");
}

/* Subjects go in lots, between which the main thread shows progress and notices Ctrl-C. */
static bool study_subjects(Study *study, const Stage *stage, Error *err) {
    const Subjects *subjects = study->subjects;
    size_t lot = parallel_threads() * (study->stages.count > 0 ? 8 : 128);
    size_t unfitted = 0;
    study->findings = NEW(Findings, lot);
    for (study->first = 0; study->first < subjects->count; study->first += lot) {
        if (!stage_progress(stage, study->first, subjects->count, err)) {
            return false;
        }
        size_t count = size_min(lot, subjects->count - study->first);
        parallel_for(count, study_subject, study);
        for (size_t i = 0; i < count; i++) {
            Findings *findings = &study->findings[i];
            for (size_t s = 0; s < findings->count; s++) {
                fits_add_row(&study->fits, subjects, study->first + i, &study->specification,
                             &findings->estimates[s]);
            }
            if (study->stages.count > 0) {
                drift_add_row(&study->drift, subjects, study->first + i, &findings->drift);
            }
            unfitted += !findings->estimates[0].fitted;
            free(findings->estimates);
        }
    }
    report_progress_end();
    if (unfitted > 0) {
        WARN("%zu of %zu groups had too few trials to fit, and are flagged", unfitted,
             subjects->count);
    }
    return true;
}

static bool check_stages(const Study *study, Error *err) {
    const Subjects *subjects = study->subjects;
    size_t longest = 0;
    for (size_t i = 0; i < subjects->count; i++) {
        longest = size_max(longest, sequence_scored_count(subjects->items[i].sequence));
    }
    return longest >= stages_need(study->stages) ||
           FAIL(err,
                "%zu stages of %zu trials need %zu valid trials, but %s has %zu; give a smaller "
                "--window",
                study->stages.count, study->stages.size, stages_need(study->stages),
                subjects->count > 1 ? "the longest group" : "the table", longest);
}

static bool estimate_priors(Study *study, Stage *stage, Error *err) {
    enum { FEWEST = 5 };
    ChoiceModel *model = &study->specification.model;
    OWNED ChoiceSequence *sequences = NEW(ChoiceSequence, study->subjects->count);
    size_t count = 0;
    for (size_t i = 0; i < study->subjects->count; i++) {
        ChoiceSequence sequence = study->subjects->items[i].sequence;
        if (fit_is_possible(model, sequence_scored_count(sequence))) {
            sequences[count++] = sequence;
        }
    }
    if (count < FEWEST) {
        return FAIL(err,
                    "--prior cohort needs %d groups that can be fitted, but has %zu; give --by",
                    FEWEST, count);
    }
    OWNED_BY(cohort_free)
    Cohort cohort = cohort_start(model, study->specification.from_cohort, sequences, count);
    while (cohort_improve(&cohort)) {
        if (!stage_progress(stage, cohort.rounds, MAX_COHORT_ROUNDS, err)) {
            return false;
        }
    }
    OWNED_BY(table_free) Table priors = priors_table(model);
    return stage_put_rows(stage, stage_prefixed(stage, "priors"), &priors, err);
}

static bool read_subjects(Subjects *subjects, const Table *trials, Error *err) {
    bool ok = subjects_name_arms(subjects, trials, err);
    for (size_t row = 0, subject; ok && row < trials->row_count; row++) {
        ok = subjects_add_row(subjects, trials, row, &subject, err);
    }
    return ok;
}

bool batch_fit(Stage *stage, Subjects *subjects, Table *trials, Error *err) {
    const ChoiceSettings *settings = subjects->settings;
    OWNED_BY(study_free)
    Study study = {
        .subjects = subjects,
        .stages = {(size_t)settings->stages, (size_t)settings->window},
        .trials = trials,
    };
    bool staged = study.stages.count > 0;
    return read_subjects(subjects, trials, err) &&
           specify(settings, subjects->arm_count, &subjects->rewards, &study.specification, err) &&
           trace_init(&study.trace, stage, subjects, trials, err) &&
           fits_declare(&study.fits, subjects, trials, &study.specification, err) &&
           (!staged ||
            (check_stages(&study, err) && drift_declare(&study.drift, subjects, trials, err))) &&
           (!study.specification.has_cohort_priors || estimate_priors(&study, stage, err)) &&
           study_subjects(&study, stage, err) &&
           stage_put_rows(stage, stage_prefixed(stage, "fits"), &study.fits, err) &&
           (!staged || stage_put_rows(stage, stage_prefixed(stage, "drift"), &study.drift, err));
}
