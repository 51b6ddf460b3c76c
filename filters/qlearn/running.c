#include "qlearn/running.h"

#include "learn/choice/lanes.h"
#include "qlearn/results.h"

typedef struct Follower {
    WindowCutter cutter;
    ChoiceLearner learner; /* under the latest fit, with every trial so far learned */
    Window window;
    size_t scored_count; /* in the window */
    size_t unfitted;     /* scored trials since the latest fit */
    size_t fit_count;
} Follower;

static bool respecify(RunningFit *running, Error *err) {
    const Subjects *subjects = running->subjects;
    running->rewards = subjects->rewards;
    return specify(subjects->settings, subjects->arm_count, &subjects->rewards,
                   &running->specification, err);
}

static bool put_fits(RunningFit *running, Stage *stage, Error *err) {
    return stage_move_rows(stage, stage_prefixed(stage, "fits"), &running->fits, err);
}

bool running_start(RunningFit *running, Stage *stage, Subjects *subjects, Table *trials,
                   Error *err) {
    *running = (RunningFit){.subjects = subjects};
    return subjects_name_arms(subjects, trials, err) && respecify(running, err) &&
           trace_init(&running->trace, stage, subjects, trials, err) &&
           fits_declare(&running->fits, subjects, trials, &running->specification, err) &&
           put_fits(running, stage, err);
}

static Follower *follower_of(RunningFit *running, size_t index) {
    const ChoiceModel *model = &running->specification.model;
    if (index == running->follower_count) {
        Follower *follower = NEW_ALIGNED(Follower, 1);
        cutter_init(&follower->cutter, model, running->subjects->settings->start);
        learner_init(&follower->learner, model, 0);
        RESERVE(running->followers, running->capacity, index + 1);
        running->followers[running->follower_count++] = follower;
    }
    return running->followers[index];
}

static void slide(Follower *follower, ChoiceSequence sequence, size_t size) {
    bool scored = sequence.trials[follower->window.end++].scored;
    follower->scored_count += scored;
    follower->unfitted += scored;
    while (follower->scored_count > size) {
        follower->scored_count -= sequence.trials[follower->window.first++].scored;
    }
}

static void follow(RunningFit *running, size_t index, Table *trials) {
    const ChoiceSettings *settings = running->subjects->settings;
    const Subject *subject = &running->subjects->items[index];
    const ChoiceModel *model = &running->specification.model;
    Follower *follower = follower_of(running, index);
    ChoiceLearner *learner = &follower->learner;
    bool all_fixed = model_fitted(model, NULL) == 0;

    learner_reserve(learner, subject->sequence.context_count);
    trace_trial(&running->trace, trials, subject, subject->sequence.count - 1,
                all_fixed || follower->fit_count > 0 ? learner : NULL);
    slide(follower, subject->sequence, (size_t)settings->window);
    if (follower->unfitted >= (size_t)settings->refit_every &&
        fit_is_possible(model, follower->scored_count)) {
        FitEstimate estimate = estimate_window(settings, subject, ++follower->fit_count,
                                               follower->window, &follower->cutter, learner);
        fits_add_row(&running->fits, running->subjects, index, &running->specification, &estimate);
        follower->unfitted = 0;
    }
    if (all_fixed || follower->fit_count > 0) {
        trace_next(&running->trace, trials, subject, learner);
    }
}

bool running_flow(RunningFit *running, Stage *stage, Table *trials, Error *err) {
    Subjects *subjects = running->subjects;
    for (size_t row = 0, index; row < trials->row_count; row++) {
        if (!stage_progress(stage, row, trials->row_count, err) ||
            !subjects_add_row(subjects, trials, row, &index, err)) {
            return false;
        }
        bool widened = subjects->rewards.from < running->rewards.from ||
                       subjects->rewards.to > running->rewards.to;
        if (widened && !respecify(running, err)) {
            return false;
        }
        follow(running, index, trials);
    }
    return running->fits.row_count == 0 || put_fits(running, stage, err);
}

void running_free(RunningFit *running) {
    for (size_t i = 0; i < running->follower_count; i++) {
        cutter_free(&running->followers[i]->cutter);
        learner_free(&running->followers[i]->learner);
        free(running->followers[i]);
    }
    free(running->followers);
    table_free(&running->fits);
}
