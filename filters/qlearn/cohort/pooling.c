#include "qlearn/cohort/pooling.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "qlearn/cohort/cohort.h"

typedef struct {
    const Study *study;
    FitEstimate *estimates;
    size_t first; /* the subject of job 0 */
} Lot;

static void fit_alone(void *context, size_t offset) {
    const Lot *lot = context;
    const Study *study = lot->study;
    const Trials *trials = &study->subjects.items[lot->first + offset];
    OWNED_BY(cutter_free) WindowCutter cutter;
    cutter_init(&cutter, study->model, study->settings->start, SIZE_MAX);
    lot->estimates[lot->first + offset] =
        estimate_window(study, trials, 1, (Window){0, trials->count}, &cutter, NULL);
}

static void adopt(FitEstimate *estimate, const Model *model, const Trials *trials,
                  const Credible *posterior) {
    estimate->fitted = estimate->scored_count > 0;
    if (!estimate->fitted) {
        return;
    }
    for (size_t q = 0; q < model->quantity_count; q++) {
        estimate->values[q] = posterior[q].median;
        estimate->intervals[q] = posterior[q].interval;
        if (!model->quantities[q].is_derived) {
            estimate->parameters.of[model->quantities[q].parameter] = posterior[q].median;
        }
    }
    OWNED_BY(sequence_free) Sequence sequence = sequence_of(model, trials, estimate->window, NULL);
    estimate->nll = -sequence_log_likelihood(&sequence, &estimate->parameters);
    estimate->nlpp = NAN;
}

bool pool_subjects(Stage *stage, const Study *study, const Table *trials, FitEstimate *estimates,
                   Error *err) {
    const Subjects *subjects = &study->subjects;
    const Model *model = study->model;
    const size_t lot_size = 128 * parallel_threads();
    for (Lot lot = {study, estimates}; lot.first < subjects->count; lot.first += lot_size) {
        if (!stage_progress(stage, 0, 1, err)) {
            return false;
        }
        parallel_for(size_min(lot_size, subjects->count - lot.first), fit_alone, &lot);
    }
    OWNED Parameters *alone = NEW(Parameters, subjects->count);
    for (size_t s = 0; s < subjects->count; s++) {
        if (estimate_failed(&estimates[s])) {
            return study_explain_failure(study, trials, s, &estimates[s].parameters, err);
        }
        alone[s] = estimates[s].fitted ? estimates[s].parameters : model_fixed(model);
    }
    OWNED Credible *posteriors = NEW(Credible, (subjects->count * model->quantity_count));
    if (!cohort_fit(stage, study, trials, alone, posteriors, err)) {
        return false;
    }
    for (size_t s = 0; s < subjects->count; s++) {
        adopt(&estimates[s], model, &subjects->items[s], posteriors + s * model->quantity_count);
    }
    return true;
}
