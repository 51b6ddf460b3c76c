#include "qlearn/study.h"

#include "base/memory.h"
#include "qlearn/fit/fit.h"
#include "qlearn/trial_order.h"

static bool find_correct(Study *study, const Table *table, Error *err) {
    const Model *model = study->model;
    const char *correct = study->settings->correct;
    if (model->choice == NO_INDEX || model->arms == NO_INDEX) {
        return FAIL_USAGE(err, "--correct needs a model of choices among arms");
    }
    const Set *arms = &model->sets[model->arms];
    study->correct_arm = set_find(arms, field_of_cell(cell_of_text(correct)));
    return study->correct_arm != NO_INDEX || table_has(table, correct, &study->correct_column) ||
           FAIL(err, "--correct: '%s' is neither a column nor one of the arms, %s", correct,
                set_member_names(arms));
}

bool study_init(Study *study, const Names *by, const Table *table, Error *err) {
    const TaskDesign *design = &study->settings->model->design;
    study->model = model_new(study->text, design, table, err);
    if (!study->model) {
        return false;
    }
    study->integrator = integrator_of(study->model);
    return subjects_init(&study->subjects, study->model, design, by, table, err) &&
           (!study->settings->correct || find_correct(study, table, err));
}

bool study_mark_correct(const Study *study, const Table *table, Trial *trial, Error *err) {
    if (!study->settings->correct || !trial_is_answered(trial)) {
        return true;
    }
    size_t arm = study->correct_arm;
    const bool ok = arm != NO_INDEX || subjects_read_arm(&study->subjects, table, trial->row,
                                                         study->correct_column, &arm, err);
    trial->correct = arm == NO_INDEX ? 0 : (uint32_t)arm + 1;
    return ok || study->subjects.design->live;
}

bool study_read(Study *study, const Table *table, Error *err) {
    Subjects *subjects = &study->subjects;
    bool ok = subjects_read(subjects, table, err);
    for (size_t s = 0; ok && study->settings->correct && s < subjects->count; s++) {
        for (size_t t = 0; ok && t < subjects->items[s].count; t++) {
            ok = study_mark_correct(study, table, &subjects->items[s].items[t], err);
        }
    }
    return ok && subjects_check_order(subjects, table, err) &&
           settings_apply(study->settings, &subjects->rewards, study->model, err) &&
           fit_compile(study->model, err);
}

bool study_explain_failure(const Study *study, const Table *table, size_t subject,
                           const Parameters *parameters, Error *err) {
    const Model *model = study->model;
    const Trials *trials = &study->subjects.items[subject];
    const Groups *groups = &study->subjects.episodes.groups;
    const char *group =
        groups->column_count > 0 ? groups_describe(groups, table, subject) : "the table";
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, model, parameters);
    for (size_t t = 0; t < trials->count; t++) {
        const double *fields = trials_fields(trials, t);
        agent_learn(&agent, &trials->items[t], fields);
        for (size_t i = 0; trials->items[t].kind == TRIAL_SCORED && i < model->score_count; i++) {
            const Score *score = &model->scores[i];
            const double likelihood = agent.outputs[score->likelihood];
            if (!isnan(fields[score->field]) && !(likelihood > 0)) {
                return FAIL(err, "%s: in trial %zu of %s, %s %s", score->place, t + 1, group,
                            model->fields[score->field].name,
                            isnan(likelihood)
                                ? "has no probability, since a value here is missing or out of "
                                  "range; coalesce() fills in a missing one"
                                : "is impossible under the model; give it some noise or a lapse");
            }
        }
    }
    return FAIL(err, "the likelihood of %s, or its gradient, is not a number under %s", group,
                model->name);
}

void study_free(Study *study) {
    subjects_free(&study->subjects);
    integrator_free(&study->integrator);
    model_free(study->model);
}
