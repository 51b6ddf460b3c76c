#include "qlearn/running.h"

#include "base/memory.h"
#include "qlearn/fit/fit.h"
#include "qlearn/results.h"

/* A refit replays at most this many windows' worth of earlier trials, so that it takes no longer
 * late in a session than early. */
enum { WINDOWS_OF_HISTORY = 2 };

typedef struct RunningSubject {
    WindowCutter cutter;
    Agent agent; /* under the latest fit, with every trial so far learned */
    Window window;
    size_t scored_count; /* in the window */
    size_t unfitted;     /* scored trials since the latest fit */
    size_t fit_count;
    Mixture *mixture;   /* from which the latest fit's evidence was sampled */
    size_t mixture_age; /* in scored trials */
} RunningSubject;

static bool rescale(RunningFit *running, Error *err) {
    Study *study = running->study;
    running->rewards = study->subjects.rewards;
    return settings_apply(study->settings, &running->rewards, study->model, err);
}

static bool put_fits(RunningFit *running, Stage *stage, Error *err) {
    return stage_move_rows(stage, stage_prefixed(stage, "fits"), &running->fits, err);
}

bool running_fit_start(RunningFit *running, Stage *stage, Study *study, Table *trials, Error *err) {
    *running = (RunningFit){.study = study};
    return study_init(study, &stage->by, trials, err) && rescale(running, err) &&
           fit_compile(study->model, err) &&
           trial_columns_add(&running->added, stage, study, trials, err) &&
           fits_declare(&running->fits, study, trials, err) && put_fits(running, stage, err);
}

static RunningSubject *subject_of(RunningFit *running, size_t index) {
    const Model *model = running->study->model;
    const QlearnSettings *settings = running->study->settings;
    if (index == running->subject_count) {
        RESERVE(running->subjects, running->capacity, ++running->subject_count);
        RunningSubject *subject = &running->subjects[index];
        const Parameters fixed = model_fixed(model);
        *subject = (RunningSubject){0};
        cutter_init(&subject->cutter, model, settings->start,
                    WINDOWS_OF_HISTORY * (size_t)settings->window);
        agent_init(&subject->agent, model, &fixed);
    }
    return &running->subjects[index];
}

static void slide(RunningSubject *subject, const Trials *trials, size_t size) {
    const bool scored = trials->items[subject->window.end++].kind == TRIAL_SCORED;
    subject->scored_count += scored;
    subject->unfitted += scored;
    while (subject->scored_count > size) {
        subject->scored_count -= trials->items[subject->window.first++].kind == TRIAL_SCORED;
    }
}

/* The posterior moves little from trial to trial, so one mixture serves until a tenth of the window
 * is new. */
static FitEstimate refit(const Study *study, const Trials *trials, RunningSubject *subject) {
    subject->mixture_age += subject->unfitted;
    subject->unfitted = 0;
    if (10 * subject->mixture_age > subject->scored_count) {
        mixture_free(subject->mixture);
        subject->mixture = NULL;
        subject->mixture_age = 0;
    }
    const FitEstimate estimate = estimate_window(
        study, trials, ++subject->fit_count, subject->window, &subject->cutter, &subject->mixture);
    subject->agent.parameters = estimate.parameters;
    cutter_replay(&subject->cutter, trials, subject->window, &subject->agent);
    cutter_carry(&subject->cutter, &estimate.parameters);
    return estimate;
}

static bool follow(RunningFit *running, size_t index, Table *table, Error *err) {
    const Study *study = running->study;
    const QlearnSettings *settings = study->settings;
    const Trials *trials = &study->subjects.items[index];
    RunningSubject *subject = subject_of(running, index);
    Agent *agent = &subject->agent;
    const bool all_fixed = model_fitted(study->model, NULL) == 0;

    trial_columns_fill(&running->added, table, trials, trials->count - 1,
                       all_fixed || subject->fit_count > 0 ? agent : NULL);
    slide(subject, trials, (size_t)settings->window);
    if (subject->unfitted >= (size_t)settings->refit_every &&
        fit_is_possible(study->model, subject->scored_count)) {
        const FitEstimate estimate = refit(study, trials, subject);
        if (estimate_failed(&estimate)) {
            return study_explain_failure(study, table, index, &estimate.parameters, err);
        }
        fits_add_row(&running->fits, study, index, &estimate);
    }
    if (all_fixed || subject->fit_count > 0) {
        trial_columns_predict(&running->added, table, trials, agent);
    }
    return true;
}

bool running_fit_flow(RunningFit *running, Stage *stage, Table *trials, Error *err) {
    Subjects *subjects = &running->study->subjects;
    for (size_t row = 0, index; row < trials->row_count; row++) {
        if (!stage_progress(stage, row, trials->row_count, err) ||
            !subjects_add_row(subjects, trials, row, &index, err)) {
            return false;
        }
        Trial *latest = &subjects->items[index].items[subjects->items[index].count - 1];
        const bool widened = subjects->rewards.from < running->rewards.from ||
                             subjects->rewards.to > running->rewards.to;
        if (!study_mark_correct(running->study, trials, latest, err) ||
            (widened && !rescale(running, err)) || !follow(running, index, trials, err)) {
            return false;
        }
    }
    return running->fits.row_count == 0 || put_fits(running, stage, err);
}

void running_fit_free(RunningFit *running) {
    for (size_t i = 0; i < running->subject_count; i++) {
        cutter_free(&running->subjects[i].cutter);
        agent_free(&running->subjects[i].agent);
        mixture_free(running->subjects[i].mixture);
    }
    free(running->subjects);
    table_free(&running->fits);
}
