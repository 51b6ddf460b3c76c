#include "model/subjects.h"

#include "base/memory.h"

static bool find_contexts(Subjects *subjects, const Names *by, const Table *table, Error *err) {
    OWNED_BY(names_free) Names columns = {0};
    names_add_all(&columns, by);
    names_add_all(&columns, &subjects->design->context);
    return groups_init(&subjects->contexts, table, &columns, err);
}

bool subjects_init(Subjects *subjects, const Model *model, const TaskDesign *design,
                   const Names *by, const Table *table, Error *err) {
    *subjects = (Subjects){.model = model,
                           .design = design,
                           .member_fields = NEW(double, model->set_count *MAX_MEMBERS)};
    for (size_t s = 0; s < model->set_count; s++) {
        for (size_t m = 0; m < model->sets[s].count; m++) {
            subjects->member_fields[s * MAX_MEMBERS + m] = field_of_cell(model->sets[s].members[m]);
        }
    }
    if (design->forced && !table_find(table, design->forced, &subjects->forced_column, err)) {
        return FAIL_WITHIN(err, "--forced");
    }
    if (!episodes_init(&subjects->episodes, table, by, &design->reset, err) ||
        !find_contexts(subjects, by, table, err)) {
        return false;
    }
    episodes_account_for(&subjects->episodes, &subjects->contexts);
    for (size_t f = 0; f < model->field_count; f++) {
        identities_excuse(&subjects->episodes.identities, model->fields[f].column);
    }
    return true;
}

void subjects_free(Subjects *subjects) {
    for (size_t s = 0; s < subjects->count; s++) {
        trials_free(&subjects->items[s]);
    }
    free(subjects->items);
    free(subjects->context_numbers);
    free(subjects->member_fields);
    episodes_free(&subjects->episodes);
    groups_free(&subjects->contexts);
}

/* One cell of the table. */
typedef struct {
    const Table *table;
    size_t row;
    size_t column;
} Place;

static Cell cell_at(const Place *place) {
    return place->table->columns[place->column].cells[place->row];
}

static bool refuse(const Place *place, const char *complaint, Error *err) {
    return FAIL(err, "row %zu: column '%s' has '%s', which %s",
                table_row_number(place->table, place->row),
                place->table->columns[place->column].name, cell_name(cell_at(place)), complaint);
}

static size_t find_member(const Set *set, Cell cell) {
    size_t found = NO_INDEX;
    for (size_t m = 0; m < set->count; m++) { /* with no branch for a choice to mislead */
        found = cell_bits(set->members[m]) == cell_bits(cell) ? m : found;
    }
    return found != NO_INDEX ? found : set_find(set, field_of_cell(cell));
}

static bool read_member(const Subjects *subjects, size_t set_index, const Place *place,
                        size_t *member, Error *err) {
    const Set *set = &subjects->model->sets[set_index];
    *member = find_member(set, cell_at(place));
    if (*member != NO_INDEX || design_marks_miss(subjects->design, cell_at(place))) {
        return true;
    }
    if (set_index != subjects->model->arms) {
        return refuse(place,
                      intern_format("is not among the members of %s (%s); add it there or to "
                                    "--missed",
                                    set->name, set_member_names(set)),
                      err);
    }
    for (size_t m = 0; m < set->count; m++) {
        if (cell_differs_in_case(cell_at(place), set->members[m])) {
            return refuse(
                place, "differs from an arm in letter case; use lower() in derive --replace", err);
        }
    }
    return refuse(place,
                  intern_format("is not among the arms (%s); add it to --arms or to --missed",
                                set_member_names(set)),
                  err);
}

bool subjects_read_arm(const Subjects *subjects, const Table *table, size_t row, size_t column,
                       size_t *arm, Error *err) {
    return read_member(subjects, subjects->model->arms, &(Place){table, row, column}, arm, err);
}

static bool read_number(const Place *place, double *number, Error *err) {
    const double largest = 1e50;
    const Cell cell = cell_at(place);
    *number = cell_is_label(cell) ? field_of_cell(cell) : cell;
    if (cell_is_label(cell) && *number < 0) {
        return refuse(place, "is not a number; make a column of numbers with derive", err);
    }
    return !(fabs(*number) > largest) ||
           refuse(place, "is beyond 1e50; rescale it with derive", err);
}

/* `is_unknown` is set where the fault is a response that the model does not know. */
static bool read_field(const Subjects *subjects, size_t index, const Place *place, double *value,
                       bool *is_unknown, Error *err) {
    const TrialField *field = &subjects->model->fields[index];
    const bool is_response = field->is_binary || index == subjects->model->choice;
    if (field->set != NO_INDEX) {
        size_t member;
        *is_unknown = !read_member(subjects, field->set, place, &member, err);
        if (member == NO_INDEX) {
            return !*is_unknown;
        }
        *value = subjects->member_fields[field->set * MAX_MEMBERS + member];
    } else if (is_response && design_marks_miss(subjects->design, cell_at(place))) {
        return true;
    } else if (field->is_number && !field->is_binary) {
        return read_number(place, value, err);
    } else {
        *value = field_of_cell(cell_at(place));
    }
    *is_unknown = field->is_binary && *value != 0 && *value != 1;
    return !*is_unknown ||
           refuse(place, "is neither 0 nor 1; recode it with derive, or add it to --missed", err);
}

static void note_outcome(Subjects *subjects, double outcome) {
    Interval *rewards = &subjects->rewards;
    rewards->from = outcome < rewards->from ? outcome : rewards->from;
    rewards->to = outcome > rewards->to ? outcome : rewards->to;
}

/* What the chosen arm's own column of --unchosen holds is not looked at. */
static bool read_fields(Subjects *subjects, Place *place, double *fields, bool *is_unknown,
                        Error *err) {
    const Model *model = subjects->model;
    for (size_t f = 0; f < model->field_count; f++) {
        place->column = model->fields[f].column;
        if (f == model->choice || place->column == NO_INDEX) {
            continue;
        }
        const bool is_unchosen =
            f >= model->unchosen && f - model->unchosen < model->sets[model->arms].count;
        if (is_unchosen &&
            fields[model->choice] ==
                subjects->member_fields[model->arms * MAX_MEMBERS + f - model->unchosen]) {
            continue;
        }
        if (!read_field(subjects, f, place, &fields[f], is_unknown, err)) {
            return false;
        }
        if (is_unchosen || f == model->reward) {
            note_outcome(subjects, fields[f]);
        }
    }
    return true;
}

static bool read_trial(Subjects *subjects, const Table *table, Trial *trial, double *fields,
                       bool *is_unknown, Error *err) {
    const Model *model = subjects->model;
    Place place = {table, trial->row, subjects->forced_column};
    if (model->choice != NO_INDEX) {
        const TrialField *choice = &model->fields[model->choice];
        if (!read_field(subjects, model->choice, &(Place){table, trial->row, choice->column},
                        &fields[model->choice], is_unknown, err)) {
            return false;
        }
        if (isnan(fields[model->choice])) {
            trial->kind = TRIAL_MISSED;
            return true;
        }
    }
    double forced = 0;
    if ((subjects->design->forced && !read_number(&place, &forced, err)) ||
        !read_fields(subjects, &place, fields, is_unknown, err)) {
        return false;
    }
    bool has_response = false;
    for (size_t i = 0; i < model->score_count; i++) {
        has_response |= !isnan(fields[model->scores[i].field]);
    }
    trial->kind = forced == 0 || isnan(forced) ? TRIAL_SCORED : TRIAL_FORCED;
    trial->kind = has_response ? trial->kind : TRIAL_BLANK;
    return true;
}

static uint32_t context_of(Subjects *subjects, Trials *trials, const Table *table, size_t row) {
    if (subjects->design->context.count == 0) {
        trials->context_count = 1;
        return 0;
    }
    const size_t known = groups_count(&subjects->contexts);
    const size_t context = groups_of_row(&subjects->contexts, table, row);
    if (context == known) {
        RESERVE(subjects->context_numbers, subjects->context_capacity, known + 1);
        subjects->context_numbers[context] = (uint32_t)trials->context_count++;
    }
    return subjects->context_numbers[context];
}

/* Appends a row or, with `many`, all that go on with its episode, and steps `row` past them. */
static bool add_rows(Subjects *subjects, const Table *table, size_t *row, bool many, size_t *index,
                     Error *err) {
    EpisodeStep step;
    if (!episodes_step(&subjects->episodes, table, *row, &step, err)) {
        return false;
    }
    if (step.group == subjects->count) {
        RESERVE(subjects->items, subjects->capacity, subjects->count + 1);
        subjects->items[subjects->count++] = (Trials){.field_count = subjects->model->field_count};
    }
    *index = step.group;
    Trials *trials = &subjects->items[step.group];
    const uint32_t episode =
        step.fresh + (trials->count > 0 ? trials->items[trials->count - 1].episode : 0);
    const size_t count = many ? episodes_extent(&subjects->episodes, table, *row) : 1;
    trials_reserve(trials, trials->count + count);
    for (const size_t end = *row + count; *row < end; ++*row) {
        const size_t t =
            trials_add(trials, (Trial){*row, context_of(subjects, trials, table, *row), episode});
        bool is_unknown = false;
        if (!read_trial(subjects, table, &trials->items[t], trials_fields(trials, t), &is_unknown,
                        err)) {
            trials->items[t].kind = TRIAL_UNKNOWN_CHOICE;
            if (!is_unknown || !subjects->design->live) {
                return false;
            }
        }
    }
    return true;
}

bool subjects_add_row(Subjects *subjects, const Table *table, size_t row, size_t *index,
                      Error *err) {
    return add_rows(subjects, table, &row, false, index, err);
}

/* Task programs often leave the cell blank when nothing was paid. Taken as outcomes that were not
 * shown, those would leave nothing to learn from, and give a fit that looks sound. */
static bool check_rewards(const Subjects *subjects, const Table *table, Error *err) {
    const Model *model = subjects->model;
    double first = NAN;
    size_t blanks = 0;
    for (size_t s = 0; model->reward != NO_INDEX && s < subjects->count; s++) {
        const Trials *trials = &subjects->items[s];
        for (size_t t = 0; t < trials->count; t++) {
            const double reward = trials_fields(trials, t)[model->reward];
            blanks += isnan(reward) && trial_is_answered(&trials->items[t]);
            first = isnan(first) ? reward : first;
            if (!isnan(reward) && reward != first) {
                return true;
            }
        }
    }
    if (blanks == 0 || isnan(first)) {
        return true;
    }
    const char *name = table->columns[model->fields[model->reward].column].name;
    return FAIL(err,
                "column '%s' has only %g and %zu blank%s, and a blank teaches nothing; if it means "
                "no reward, first run derive --replace '%s = coalesce(%s, 0)'",
                name, first, blanks, blanks > 1 ? "s" : "", name, name);
}

bool subjects_read(Subjects *subjects, const Table *table, Error *err) {
    for (size_t row = 0, subject; row < table->row_count;) {
        if (!add_rows(subjects, table, &row, true, &subject, err)) {
            return false;
        }
    }
    return check_rewards(subjects, table, err);
}
