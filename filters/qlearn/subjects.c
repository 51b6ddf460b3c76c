#include "qlearn/subjects.h"

#include "base/memory.h"
#include "table/cells.h"

#include <strings.h>

static bool find_contexts(Subjects *subjects, const Names *by, const Table *table, Error *err) {
    OWNED_BY(names_free) Names columns = {0};
    names_add_all(&columns, by);
    names_add_all(&columns, &subjects->settings->context);
    return groups_init(&subjects->contexts, table, &columns, err);
}

bool subjects_init(Subjects *subjects, const ChoiceSettings *settings, const Names *by,
                   const Table *table, Error *err) {
    *subjects = (Subjects){
        .settings = settings, .correct_arm = NO_ARM, .missed = NEW(Cell, settings->missed.count)};
    for (size_t i = 0; i < settings->missed.count; i++) {
        subjects->missed[i] = cell_of_text(settings->missed.items[i]);
    }
    for (size_t i = 0; i < size_min(settings->unchosen.count, MAX_ARMS); i++) {
        if (!table_find(table, settings->unchosen.items[i], &subjects->unchosen_columns[i], err)) {
            return FAIL_WITHIN(err, "--unchosen");
        }
    }
    if (!table_find(table, settings->choice, &subjects->choice_column, err)) {
        return FAIL_WITHIN(err, "--choice");
    }
    if (!table_find(table, settings->reward, &subjects->reward_column, err)) {
        return FAIL_WITHIN(err, "--reward");
    }
    if (settings->forced && !table_find(table, settings->forced, &subjects->forced_column, err)) {
        return FAIL_WITHIN(err, "--forced");
    }
    return episodes_init(&subjects->episodes, table, by, &settings->reset, err) &&
           find_contexts(subjects, by, table, err);
}

void subjects_free(Subjects *subjects) {
    for (size_t s = 0; s < subjects->count; s++) {
        Subject *subject = &subjects->items[s];
        for (size_t t = 0; t < subject->sequence.count; t++) {
            free(subject->sequence.trials[t].unchosen);
        }
        sequence_free(&subject->sequence);
        free(subject->sources);
        free(subject->latest);
    }
    free(subjects->items);
    free(subjects->missed);
    free(subjects->context_numbers);
    episodes_free(&subjects->episodes);
    groups_free(&subjects->contexts);
}

static int16_t find_arm(const Subjects *subjects, Cell cell) {
    int16_t found = NO_ARM;
    for (size_t arm = 0; arm < subjects->arm_count; arm++) {
        found = (int16_t)(cell_equal(subjects->arms[arm], cell) ? (int)arm : found);
    }
    return found;
}

static bool is_missed(const Subjects *subjects, Cell cell) {
    bool missed = cell_is_missing(cell);
    for (size_t i = 0; i < subjects->settings->missed.count; i++) {
        missed |= cell_equal(subjects->missed[i], cell);
    }
    return missed;
}

static const char *arm_names(const Subjects *subjects) {
    OWNED_BY(names_free) Names names = {0};
    for (size_t arm = 0; arm < subjects->arm_count; arm++) {
        names_add(&names, cell_name(subjects->arms[arm]));
    }
    return names_join(&names);
}

static bool take_declared_arms(Subjects *subjects, Error *err) {
    const Names *names = &subjects->settings->arms;
    if (names->count < 2 || names->count > MAX_ARMS) {
        return FAIL_USAGE(err, "--arms: give from 2 to %d", MAX_ARMS);
    }
    for (size_t i = 0; i < names->count; i++) {
        Cell arm = cell_of_text(names->items[i]);
        if (is_missed(subjects, arm)) {
            return FAIL_USAGE(err, "--arms: '%s' marks a missed trial", names->items[i]);
        }
        if (find_arm(subjects, arm) != NO_ARM) {
            return FAIL_USAGE(err, "--arms: '%s' is given twice", names->items[i]);
        }
        subjects->arms[subjects->arm_count++] = arm;
    }
    return true;
}

static bool take_two_labels(Subjects *subjects, const Table *table, Error *err) {
    const Column *column = &table->columns[subjects->choice_column];
    Cell *arms = subjects->arms;
    size_t third_row = 0;
    for (size_t row = 0; row < table->row_count && subjects->arm_count < MAX_ARMS; row++) {
        Cell cell = column->cells[row];
        if (find_arm(subjects, cell) == NO_ARM && !is_missed(subjects, cell)) {
            third_row = subjects->arm_count == 2 ? row : third_row;
            arms[subjects->arm_count++] = cell;
        }
    }
    if (subjects->arm_count > 2) {
        return FAIL(err,
                    "column '%s' has more than two labels (%s), the third in row %zu; name the "
                    "arms with --arms, and what marks a missed trial with --missed",
                    column->name, arm_names(subjects), table_row_number(table, third_row));
    }
    if (subjects->arm_count < 2) {
        return FAIL(err, "column '%s' has fewer than two labels (%s); name the arms with --arms",
                    column->name, arm_names(subjects));
    }
    /* Sorted, so that the order of columns does not depend on the first choice made. */
    Cell first = arms[0];
    bool numbers = cell_is_number(first) && cell_is_number(arms[1]);
    if (numbers ? first > arms[1] : strcmp(cell_name(first), cell_name(arms[1])) > 0) {
        arms[0] = arms[1];
        arms[1] = first;
    }
    return true;
}

bool subjects_name_arms(Subjects *subjects, const Table *table, Error *err) {
    const ChoiceSettings *settings = subjects->settings;
    if (!(settings->arms.count > 0 ? take_declared_arms(subjects, err)
                                   : take_two_labels(subjects, table, err))) {
        return false;
    }
    size_t shown = settings->unchosen.count;
    if (shown > 0 && shown != subjects->arm_count && !(shown == 1 && subjects->arm_count == 2)) {
        return FAIL_USAGE(err, "--unchosen: give a column for each of the arms, %s, in that order",
                          arm_names(subjects));
    }
    if (!settings->correct) {
        return true;
    }
    subjects->correct_arm = find_arm(subjects, cell_of_text(settings->correct));
    return subjects->correct_arm != NO_ARM ||
           table_has(table, settings->correct, &subjects->correct_column) ||
           FAIL(err, "--correct: '%s' is neither a column nor one of the arms, %s",
                settings->correct, arm_names(subjects));
}

/* One cell of the table. */
typedef struct {
    const Table *table;
    size_t row;
    size_t column;
} Place;

static Cell cell_at(Place place) {
    return place.table->columns[place.column].cells[place.row];
}

static bool refuse(Place place, const char *complaint, Error *err) {
    return FAIL(err, "row %zu: column '%s' has '%s', which %s",
                table_row_number(place.table, place.row), place.table->columns[place.column].name,
                cell_name(cell_at(place)), complaint);
}

static bool read_arm(const Subjects *subjects, Place place, int16_t *arm, Error *err) {
    *arm = find_arm(subjects, cell_at(place));
    if (*arm != NO_ARM || is_missed(subjects, cell_at(place))) {
        return true;
    }
    for (size_t i = 0; i < subjects->arm_count; i++) {
        if (cell_differs_in_case(cell_at(place), subjects->arms[i])) {
            return refuse(
                place, "differs from an arm in letter case; use lower() in derive --replace", err);
        }
    }
    return refuse(place,
                  intern_format("is not among the arms (%s); add it to --arms or to --missed",
                                arm_names(subjects)),
                  err);
}

/* R, pandas and spreadsheets write truth as a word. */
static Cell truth_as_number(Cell cell) {
    if (cell_is_label(cell) && strcasecmp(cell_name(cell), "true") == 0) {
        return 1;
    }
    return cell_is_label(cell) && strcasecmp(cell_name(cell), "false") == 0 ? 0 : cell;
}

static bool read_number(Place place, double *number, Error *err) {
    *number = truth_as_number(cell_at(place));
    return !cell_is_label(*number) ||
           refuse(place, "is not a number; make a column of numbers with derive", err);
}

static bool read_outcome(Subjects *subjects, Place place, double *outcome, Error *err) {
    const double largest = 1e50;
    if (!read_number(place, outcome, err)) {
        return false;
    }
    if (fabs(*outcome) > largest) {
        return refuse(place, "is beyond 1e50; rescale it with derive", err);
    }
    Interval *rewards = &subjects->rewards;
    rewards->from = *outcome < rewards->from ? *outcome : rewards->from;
    rewards->to = *outcome > rewards->to ? *outcome : rewards->to;
    return true;
}

static bool read_unchosen(Subjects *subjects, const Table *table, size_t row, ChoiceTrial *trial,
                          Error *err) {
    size_t column_count = subjects->settings->unchosen.count;
    for (size_t r = 0; column_count > 0 && r + 1 < subjects->arm_count; r++) {
        size_t arm = rival_arm(r, trial->choice);
        Place place = {table, row, subjects->unchosen_columns[column_count > 1 ? arm : 0]};
        double outcome;
        if (!read_outcome(subjects, place, &outcome, err)) {
            return false;
        }
        if (!isnan(outcome) && !trial->unchosen) {
            trial->unchosen = NEW(double, subjects->arm_count);
            cells_fill(trial->unchosen, subjects->arm_count, NAN);
        }
        if (trial->unchosen) {
            trial->unchosen[arm] = outcome;
        }
    }
    return true;
}

/* Nothing else in a missed trial's row is looked at. */
static bool read_trial(Subjects *subjects, const Table *table, size_t row, ChoiceTrial *trial,
                       TrialSource *source, Error *err) {
    const ChoiceSettings *settings = subjects->settings;
    if (!read_arm(subjects, (Place){table, row, subjects->choice_column}, &trial->choice, err)) {
        return false;
    }
    if (trial->choice == NO_ARM) {
        return true;
    }
    double forced = 0;
    if (settings->forced &&
        !read_number((Place){table, row, subjects->forced_column}, &forced, err)) {
        return false;
    }
    trial->scored = forced == 0 || isnan(forced);
    if (settings->correct && source->correct == NO_ARM &&
        !read_arm(subjects, (Place){table, row, subjects->correct_column}, &source->correct, err)) {
        return false;
    }
    Place reward = {table, row, subjects->reward_column};
    return read_outcome(subjects, reward, &trial->reward, err) &&
           read_unchosen(subjects, table, row, trial, err);
}

static void add_context(Subject *subject) {
    size_t *count = &subject->sequence.context_count;
    RESERVE(subject->latest, subject->context_capacity, *count + 1);
    subject->latest[(*count)++] = (LatestChoice){0};
}

static uint32_t context_of(Subjects *subjects, Subject *subject, const Table *table, size_t row) {
    if (subjects->settings->context.count == 0 && subject->sequence.context_count > 0) {
        return 0;
    }
    size_t known = groups_count(&subjects->contexts);
    size_t context = groups_of_row(&subjects->contexts, table, row);
    if (context == known) {
        RESERVE(subjects->context_numbers, subjects->context_capacity, known + 1);
        subjects->context_numbers[context] = (uint32_t)subject->sequence.context_count;
        add_context(subject);
    }
    return subjects->context_numbers[context];
}

static void make_room(Subject *subject) {
    size_t count = subject->sequence.count + 1;
    if (count > size_min(subject->trial_capacity, subject->source_capacity)) {
        RESERVE(subject->sequence.trials, subject->trial_capacity, count);
        RESERVE(subject->sources, subject->source_capacity, count);
    }
}

bool subjects_add_row(Subjects *subjects, const Table *table, size_t row, size_t *index,
                      Error *err) {
    EpisodeStep step;
    if (!episodes_step(&subjects->episodes, table, row, &step, err)) {
        return false;
    }
    if (step.group == subjects->count) {
        RESERVE(subjects->items, subjects->capacity, subjects->count + 1);
        subjects->items[subjects->count++] = (Subject){0};
    }
    *index = step.group;
    Subject *subject = &subjects->items[step.group];
    subject->episode += step.fresh;
    make_room(subject);

    ChoiceTrial *trial = &subject->sequence.trials[subject->sequence.count];
    TrialSource *source = &subject->sources[subject->sequence.count++];
    *trial = (ChoiceTrial){.reward = NAN,
                           .context = context_of(subjects, subject, table, row),
                           .episode = subject->episode};
    *source = (TrialSource){row, subjects->correct_arm};
    if (!read_trial(subjects, table, row, trial, source, err)) {
        return false;
    }
    trial_recall(trial, subject->latest[trial->context]);
    trial_remember(trial, &subject->latest[trial->context]);
    return true;
}
