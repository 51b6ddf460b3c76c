#include "qlearn/trace.h"

static bool add_arm_columns(const Stage *stage, const Subjects *subjects, Table *table,
                            const char *stem, size_t *first, Error *err) {
    *first = table->column_count;
    for (size_t arm = 0; arm < subjects->arm_count; arm++) {
        const char *name = intern_format("%s%s", stem, cell_name(subjects->arms[arm]));
        size_t column;
        if (!stage_add_column(stage, table, name, "", &column, err)) {
            return false;
        }
    }
    return true;
}

bool trace_init(Trace *trace, const Stage *stage, const Subjects *subjects, Table *table,
                Error *err) {
    const ChoiceSettings *settings = subjects->settings;
    *trace = (Trace){.arm_count = subjects->arm_count,
                     .statuses = {[TRIAL_SCORED] = cell_label("ok"),
                                  [TRIAL_MISSED] = cell_label("missed"),
                                  [TRIAL_FORCED] = cell_label("forced"),
                                  [TRIAL_UNFITTED] = cell_label("too_few_trials")}};
    return add_arm_columns(stage, subjects, table, "q_", &trace->values, err) &&
           stage_add_column(stage, table, "q_chosen", "", &trace->chosen_value, err) &&
           stage_add_column(stage, table, "rpe", "", &trace->rpe, err) &&
           stage_add_column(stage, table, "p_choice", "", &trace->p_choice, err) &&
           (!settings->correct ||
            stage_add_column(stage, table, "p_correct", "", &trace->p_correct, err)) &&
           (!settings->stages || stage_add_column(stage, table, "stage", "", &trace->stage, err)) &&
           (!settings->running ||
            (add_arm_columns(stage, subjects, table, "next_q_", &trace->next_values, err) &&
             add_arm_columns(stage, subjects, table, "next_p_", &trace->next_probabilities,
                             err))) &&
           stage_add_column(stage, table, "qlearn_status", "", &trace->status, err);
}

static void put_arms(const Trace *trace, Table *table, size_t first, size_t row,
                     const double *values) {
    for (size_t arm = 0; arm < trace->arm_count; arm++) {
        table->columns[first + arm].cells[row] = values[arm];
    }
}

static TrialStatus status_of(const ChoiceTrial *trial, bool fitted) {
    if (trial->choice == NO_ARM) {
        return TRIAL_MISSED;
    }
    if (!fitted) {
        return TRIAL_UNFITTED;
    }
    return trial->scored ? TRIAL_SCORED : TRIAL_FORCED;
}

void trace_trial(const Trace *trace, Table *table, const Subject *subject, size_t t,
                 ChoiceLearner *learner) {
    const ChoiceTrial *trial = &subject->sequence.trials[t];
    TrialSource source = subject->sources[t];
    Column *columns = table->columns;
    columns[trace->status].cells[source.row] = trace->statuses[status_of(trial, learner != NULL)];
    if (!learner) {
        return;
    }
    double values[MAX_ARMS];
    double probabilities[MAX_ARMS];
    learner_predict(learner, trial, values, probabilities);
    put_arms(trace, table, trace->values, source.row, values);
    if (trial->choice != NO_ARM) {
        columns[trace->chosen_value].cells[source.row] = values[trial->choice];
        columns[trace->rpe].cells[source.row] = trial->reward - values[trial->choice];
    }
    if (trial->scored) {
        columns[trace->p_choice].cells[source.row] = probabilities[trial->choice];
    }
    if (trial->scored && source.correct != NO_ARM) {
        columns[trace->p_correct].cells[source.row] = probabilities[source.correct];
    }
    learner_run(learner, sequence_part(subject->sequence, t, t + 1), NULL);
}

void trace_next(const Trace *trace, Table *table, const Subject *subject,
                const ChoiceLearner *learner) {
    size_t last = subject->sequence.count - 1;
    ChoiceTrial next = subject->sequence.trials[last];
    trial_recall(&next, subject->latest[next.context]);
    double values[MAX_ARMS];
    double probabilities[MAX_ARMS];
    learner_predict(learner, &next, values, probabilities);
    put_arms(trace, table, trace->next_values, subject->sources[last].row, values);
    put_arms(trace, table, trace->next_probabilities, subject->sources[last].row, probabilities);
}
