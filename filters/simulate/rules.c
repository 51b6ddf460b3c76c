#include "simulate/rules.h"

#include "base/memory.h"
#include "table/script_traits.h"

static const Names *amount_names(const RuleSettings *settings) {
    return settings->odds.count > 0 ? &settings->odds : &settings->outcomes;
}

static size_t add_filled_column(Table *task, const char *name, Cell cell) {
    size_t column = table_add_column(task, intern(name), "");
    for (size_t row = 0; row < task->row_count; row++) {
        task->columns[column].cells[row] = cell;
    }
    return column;
}

/* Also evaluates the formula over the whole task, if its column is new. */
static bool prepare_formula(Formula *formula, Table *task, Error *err) {
    formula->expression = formula_compile(formula->text, task, &(Names){0}, err);
    if (!formula->expression) {
        return false;
    }
    if (script_recalls_rows(expression_script(formula->expression))) {
        return FAIL_USAGE(err, "%s may use only its own trial; compute the rest with derive first",
                          formula->name);
    }
    if (table_has_exactly(task, formula->name, &formula->column)) {
        return true;
    }
    formula->column = add_filled_column(task, formula->name, CELL_MISSING);
    return expression_evaluate(formula->expression, task, task->columns[formula->column].cells,
                               err);
}

bool rules_prepare_task(Rules *rules, const RuleSettings *settings, const TaskDesign *design,
                        Table *task, Error *err) {
    rules->settings = settings;
    bool pays = amount_names(settings)->count > 0;
    if (settings->odds.count > 0 && settings->outcomes.count > 0) {
        return FAIL_USAGE(err, "give --odds or --outcomes, not both");
    }
    if (amount_names(settings)->count > 1 && design->arms.count == 0) {
        return FAIL_USAGE(err, "--odds and --outcomes need --arms, in the same order");
    }
    if (settings->payoffs.count != 2) {
        return FAIL_USAGE(err, "--payoffs takes two numbers, as in --payoffs -1,1");
    }
    if ((pays || settings->sets.count > 0) && !table_has(task, design->choice, NULL)) {
        if (design->arms.count == 0 && pays) {
            return FAIL(err, "the task has no column '%s'; name it with --choice, or give --arms",
                        design->choice);
        }
        if (design->arms.count > 0) {
            add_filled_column(task, design->choice, cell_of_text(design->arms.items[0]));
        }
    }
    if (pays && !table_has(task, design->reward, NULL)) {
        add_filled_column(task, design->reward, 0);
    }
    bool ok = formulas_split(&rules->formulas, &settings->sets, err);
    for (size_t i = 0; ok && i < rules->formulas.count; i++) {
        ok = prepare_formula(&rules->formulas.items[i], task, err);
    }
    return ok || FAIL_WITHIN(err, "--set");
}

static bool bind_amount(const char *text, const Table *task, Amount *amount, Interval *span,
                        Error *err) {
    amount->column = NO_INDEX;
    const double *values = &amount->number;
    size_t count = 1;
    if (table_has(task, text, NULL) || !number_parse(text, strlen(text), &amount->number)) {
        if (!table_find(task, text, &amount->column, err) ||
            !table_numbers(task, amount->column, err)) {
            return false;
        }
        values = task->columns[amount->column].cells;
        count = task->row_count;
    }
    for (size_t i = 0; i < count; i++) {
        *span = (Interval){fmin(span->from, values[i]), fmax(span->to, values[i])};
    }
    return true;
}

static bool bind_amounts(Rules *rules, const Table *task, Interval *rewards, Error *err) {
    const Model *model = rules->model;
    const RuleSettings *settings = rules->settings;
    const Names *names = amount_names(settings);
    if (model->arms == NO_INDEX || model->choice == NO_INDEX || model->reward == NO_INDEX) {
        return FAIL_USAGE(err, "the model has no arms that earn a reward; try --set");
    }
    const Set *arms = &model->sets[model->arms];
    if (names->count != 1 && names->count != arms->count) {
        return FAIL_USAGE(err, "give one for each arm (%s), or one for whichever is chosen",
                          set_member_names(arms));
    }
    Interval odds = {0, 1};
    Interval *span = settings->odds.count > 0 ? &odds : rewards;
    for (size_t arm = 0; arm < arms->count; arm++) {
        if (!bind_amount(names->items[arm % names->count], task, &rules->amounts[arm], span, err)) {
            return false;
        }
    }
    for (size_t i = 0; settings->odds.count > 0 && i < settings->payoffs.count; i++) {
        rewards->from = fmin(rewards->from, settings->payoffs.items[i]);
        rewards->to = fmax(rewards->to, settings->payoffs.items[i]);
    }
    return (odds.from == 0 && odds.to == 1) ||
           FAIL(err, "%g is not a probability", odds.from < 0 ? odds.from : odds.to);
}

bool rules_bind(Rules *rules, const Model *model, const Table *task, Interval *rewards,
                Error *err) {
    rules->model = model;
    table_add_columns_of(&rules->row, task);
    table_add_rows(&rules->row, 1);
    return amount_names(rules->settings)->count == 0 || bind_amounts(rules, task, rewards, err) ||
           FAIL_WITHIN(err, rules->settings->odds.count > 0 ? "--odds" : "--outcomes");
}

void rules_free(Rules *rules) {
    formulas_free(&rules->formulas);
    table_free(&rules->row);
}

void rules_open_trial(Rules *rules, const Table *task, size_t row) {
    rules->row.rows_before = row;
    for (size_t c = 0; c < task->column_count; c++) {
        rules->row.columns[c].cells[0] = task->columns[c].cells[row];
    }
}

bool rules_apply_formulas(Rules *rules, double *fields, Error *err) {
    const Model *model = rules->model;
    for (size_t i = 0; i < rules->formulas.count; i++) {
        const Formula *formula = &rules->formulas.items[i];
        Cell cell;
        if (!expression_evaluate(formula->expression, &rules->row, &cell, err)) {
            return FAIL_WITHIN(err, "--set");
        }
        rules->row.columns[formula->column].cells[0] = cell;
        for (size_t f = 0; f < model->field_count; f++) {
            if (model->fields[f].column == formula->column) {
                fields[f] = field_of_cell(cell);
            }
        }
    }
    return true;
}

static bool pay_arm(const Rules *rules, size_t arm, double *outcome, gsl_rng *rng, Error *err) {
    const Amount *amount = &rules->amounts[arm];
    const Column *column = amount->column == NO_INDEX ? NULL : &rules->row.columns[amount->column];
    *outcome = column ? column->cells[0] : amount->number;
    if (column && !isfinite(*outcome)) {
        return FAIL(err, "row %zu: column '%s' has no number for the arm that was chosen",
                    table_row_number(&rules->row, 0), column->name);
    }
    if (rules->settings->odds.count > 0) {
        *outcome = rules->settings->payoffs.items[gsl_rng_uniform(rng) < *outcome];
    }
    return true;
}

bool rules_pay(Rules *rules, double *fields, gsl_rng *rng, Error *err) {
    const Model *model = rules->model;
    if (model->arms == NO_INDEX || model->choice == NO_INDEX || model->reward == NO_INDEX) {
        return true;
    }
    const Set *arms = &model->sets[model->arms];
    size_t chosen = set_find(arms, fields[model->choice]);
    size_t outcome_fields[MAX_ARMS];
    for (size_t arm = 0; arm < arms->count; arm++) {
        size_t shown = model->unchosen == NO_INDEX ? NO_INDEX : model->unchosen + arm;
        size_t f = outcome_fields[arm] = arm == chosen ? model->reward : shown;
        if (f != NO_INDEX && !isnan(fields[f]) && amount_names(rules->settings)->count > 0 &&
            !pay_arm(rules, arm, &fields[f], rng, err)) {
            return false;
        }
    }
    for (size_t arm = 0; arm < arms->count; arm++) {
        size_t f = outcome_fields[arm];
        if (f != NO_INDEX && model->fields[f].column != NO_INDEX) {
            rules->row.columns[model->fields[f].column].cells[0] = cell_of_number(fields[f]);
        }
    }
    return true;
}
