#include "model/language/sets.h"

#include "base/memory.h"
#include "model/language/terms.h"

void sets_require_numbers(Scope *scope, const char *name, const Set *set) {
    for (size_t m = 0; m < set->count; m++) {
        if (cell_is_label(cell_of_field(field_of_cell(set->members[m])))) {
            scope_fail(scope,
                       "the model computes with %s, but '%s' is not a number; compare it with ==, "
                       "or use place(%s)",
                       name, cell_name(set->members[m]), set->name);
        }
    }
}

static void define(Scope *scope, Set set) {
    if (scope_computes_with(scope, set.name)) {
        sets_require_numbers(scope, set.name, &set);
    }
    if (!scope->failed) {
        const size_t index = scope_add_set(scope, set);
        scope_define(scope, set.name, SYMBOL_SET, NO_SHAPE)->set = index;
    }
}

/* Numbers come first. */
static int compare_members(const void *first, const void *second) {
    const Cell a = *(const Cell *)first;
    const Cell b = *(const Cell *)second;
    if (cell_is_label(a) && cell_is_label(b)) {
        return strcmp(cell_name(a), cell_name(b));
    }
    return cell_is_label(a) || cell_is_label(b) ? cell_is_label(a) - cell_is_label(b)
                                                : compare_doubles(&a, &b);
}

static bool holds(const Set *set, Cell cell) {
    const uint64_t key = cell_key(cell);
    bool found = false;
    for (size_t m = 0; m < set->count; m++) { /* with no branch for a choice to mislead */
        found |= cell_key(set->members[m]) == key;
    }
    return found;
}

/* Adds a column's labels, other than marks of a miss, until the set has `most`. They are sorted,
 * so that nothing depends on which came first. Returns the row of the third. */
static size_t add_labels(const Scope *scope, size_t column, size_t most, Set *set) {
    const Cell *cells = scope->table->columns[column].cells;
    size_t third_row = 0;
    for (size_t row = 0; row < scope->table->row_count && set->count < most; row++) {
        if (!holds(set, cells[row]) && !design_marks_miss(scope->design, cells[row])) {
            third_row = set->count == 2 ? row : third_row;
            set->members[set->count++] = cells[row];
        }
    }
    qsort(set->members, set->count, sizeof(Cell), compare_members);
    return third_row;
}

static bool take_declared_arms(const TaskDesign *design, Set *arms, Error *err) {
    if (design->arms.count < 2 || design->arms.count > MAX_ARMS) {
        return FAIL_USAGE(err, "--arms: give from 2 to %d", MAX_ARMS);
    }
    for (size_t i = 0; i < design->arms.count; i++) {
        const char *name = design->arms.items[i];
        const Cell arm = cell_of_text(name);
        if (design_marks_miss(design, arm)) {
            return FAIL_USAGE(err, "--arms: '%s' marks a missed trial", name);
        }
        if (set_find(arms, field_of_cell(arm)) != NO_INDEX) {
            return FAIL_USAGE(err, "--arms: '%s' is given twice", name);
        }
        arms->members[arms->count++] = arm;
    }
    return true;
}

static bool take_two_labels(const Scope *scope, Set *arms, Error *err) {
    const Table *table = scope->table;
    size_t column;
    if (!table_find(table, scope->design->choice, &column, err)) {
        return FAIL_WITHIN(err, "--choice");
    }
    const size_t third_row = add_labels(scope, column, MAX_ARMS, arms);
    const char *name = table->columns[column].name;
    if (arms->count > 2) {
        return FAIL(err,
                    "column '%s' has more than two labels (%s), the third in row %zu; name the "
                    "arms with --arms, and what marks a missed trial with --missed",
                    name, set_member_names(arms), table_row_number(table, third_row));
    }
    return arms->count == 2 ||
           FAIL(err, "column '%s' has fewer than two labels (%s); name the arms with --arms", name,
                set_member_names(arms));
}

static bool take_arms(const Scope *scope, Set *arms, Error *err) {
    const TaskDesign *design = scope->design;
    if (design->arms.count > 0) {
        return take_declared_arms(design, arms, err);
    }
    if (design->running) {
        return FAIL_USAGE(err, "--running needs --arms");
    }
    arms->count = scope->table ? 0 : 2;
    return !scope->table || take_two_labels(scope, arms, err);
}

void sets_define_arms(Scope *scope) {
    Set arms = {"arm", 0, (Cell[MAX_ARMS]){0, 1}, false};
    scope->failed = !take_arms(scope, &arms, scope->err);
    const size_t shown = scope->design->unchosen.count;
    if (scope->table && shown > 0 && shown != arms.count && !(shown == 1 && arms.count == 2)) {
        scope_fail(scope, "--unchosen: give a column for each of the arms, %s, in that order",
                   set_member_names(&arms));
    }
    scope->model->arms = scope->model->set_count;
    define(scope, arms);
}

/* The set has room for one more than MAX_MEMBERS. */
static void take_column(Scope *scope, const char *name, Set *set) {
    const Symbol *symbol = scope_resolve(scope, name);
    if (!symbol || symbol->field == NO_INDEX || symbol->field == scope->model->choice) {
        scope_fail(scope,
                   symbol && symbol->field != NO_INDEX ? "write arm for the set of %ss"
                                                       : "%s is neither a set nor a column",
                   name);
    } else if (scope->design->running) {
        scope_fail(scope, "--running cannot know the labels of %s; list them: set NAME = 'a', 'b'",
                   name);
    } else if (!scope->table) {
        set->members[0] = 0;
        set->members[1] = 1;
        set->count = 2;
    } else {
        add_labels(scope, scope->model->fields[symbol->field].column, MAX_MEMBERS + 1, set);
    }
    if (set->count == 0) {
        scope_fail(scope, "column '%s' is empty", name);
    }
    if (set->count > MAX_MEMBERS) {
        scope_fail(scope, "column '%s' has over %d labels; --context takes any number", name,
                   MAX_MEMBERS);
    }
}

static void take_list(Scope *scope, const Term *list, Set *set) {
    if (list->step.operand_count > MAX_MEMBERS) {
        scope_fail(scope, "a set may have up to %d members", MAX_MEMBERS);
    }
    set->is_listed = true;
    for (size_t i = 0; i < list->step.operand_count && !scope->failed; i++) {
        const Term *term = &list->operands[i];
        const bool negated = term->step.kind == STEP_OPERATION &&
                             strcmp(term->step.operation->name, "negation") == 0;
        const Step *step = negated ? &term->operands[0].step : &term->step;
        if (step->kind != STEP_CONSTANT || cell_is_missing(step->constant) ||
            (negated && cell_is_label(step->constant))) {
            scope_fail(scope, "a set is a column, another set, or a list such as 1, 2 or 'a', 'b'");
        }
        set->members[set->count++] = negated ? -step->constant : step->constant;
    }
}

static bool is_plain_name(const Term *term) {
    return term->step.kind == STEP_NAME && term->step.operand_count == 0;
}

/* Such as the stimuli that were ever shown on the left or on the right. */
static void take_columns(Scope *scope, const Term *list, Set *set) {
    Model *model = scope->model;
    for (size_t i = 0; i < list->step.operand_count && !scope->failed; i++) {
        const Term *column = &list->operands[i];
        if (!is_plain_name(column)) {
            scope_fail(scope, "a set has either columns or members, whose labels go in quotes");
        } else if (column->step.name == set->name) {
            scope_fail(scope, "a set needs a name of its own, apart from its column's");
        } else {
            take_column(scope, column->step.name, set);
        }
        if (!scope->failed) {
            TrialField *field = &model->fields[scope_resolve(scope, column->step.name)->field];
            field->set = field->set == NO_INDEX ? model->set_count : field->set;
        }
    }
}

void sets_declare(Scope *scope, const Statement *statement) {
    Set set = {statement->target.step.name, 0, (Cell[MAX_MEMBERS + 1]){0}, false};
    const Term *list = &statement->value;
    if (statement->target.step.operand_count > 0) {
        scope_fail(scope, "a set takes no index");
    } else if (list->step.operand_count == 1 && term_set(scope, list->operands) != NO_INDEX) {
        set = scope->model->sets[term_set(scope, list->operands)];
        set.name = statement->target.step.name;
    } else if (is_plain_name(list->operands)) {
        take_columns(scope, list, &set);
    } else {
        take_list(scope, list, &set);
    }
    define(scope, set);
}

static size_t set_of_column(Scope *scope, const char *column) {
    for (size_t set = 0; set < scope->model->set_count; set++) {
        if (scope->index_columns[set] == column) {
            return set;
        }
    }
    Set labels = {column, 0, (Cell[MAX_MEMBERS + 1]){0}, false};
    take_column(scope, column, &labels);
    const size_t set = scope->failed ? 0 : scope_add_set(scope, labels);
    scope->index_columns[set] = column;
    return set;
}

Shape sets_declared_shape(Scope *scope, const Term *target) {
    Shape shape = NO_SHAPE;
    for (size_t i = 0; i < target->step.operand_count && !scope->failed; i++) {
        const Term *index = &target->operands[i];
        size_t set = term_set(scope, index);
        if (!is_plain_name(index)) {
            scope_fail(scope, "an index that is declared must be a set or a column");
        } else if (set == NO_INDEX) {
            set = set_of_column(scope, index->step.name);
        }
        if (!scope->failed) {
            shape_add(scope, &shape, set);
        }
    }
    return shape;
}
