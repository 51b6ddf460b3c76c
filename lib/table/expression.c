#include "table/expression.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "table/cells.h"
#include "table/expression_parser.h"
#include "table/groups.h"
#include "table/label_check.h"

enum { QUOTED_CHARACTERS = 80 }; /* of an expression, in a message */

typedef struct {
    Recall *groups;
    size_t count;
    size_t capacity;
} Recalls;

/* A step that tests one of its operands for equality with a label that is spelt out. */
typedef struct {
    size_t step;
    size_t operand;
    LabelCheck check;
} Comparison;

struct Expression {
    const char *text;
    Script script;
    Run *stack;
    Recalls *recalls; /* for each step */
    size_t comparison_count;
    Comparison *comparisons; /* in the order of their steps */
    bool grouped;
    Groups groups;
    size_t run_groups[RUN_ROWS];
};

/* The rows being evaluated. */
typedef struct {
    const Table *table;
    size_t first;
    size_t count;
} Rows;

static bool fail_within(const char *text, Error *err) {
    return FAIL_WITHIN(err, "in \"%.*s%s\"", QUOTED_CHARACTERS, text,
                       strlen(text) > QUOTED_CHARACTERS ? "..." : "");
}

/* The first operand is compared with each of the others. */
static void find_comparisons(Expression *expression) {
    const Script *script = &expression->script;
    OWNED Cell *constants = NEW(Cell, script->slot_count); /* 0 where a slot holds none */
    expression->comparisons = NEW(Comparison, script->step_count);
    for (size_t i = 0; i < script->step_count; i++) {
        const Step *step = &script->steps[i];
        const bool compares = step->kind == STEP_OPERATION && step->operation->tests_equality;
        for (size_t k = 0; compares && k < step->operand_count; k++) {
            const Cell sought = constants[step->slot + k];
            const size_t other = k == 0;
            if (cell_is_label(sought) && !cell_is_label(constants[step->slot + other]) &&
                (k > 0 || step->operand_count == 2)) {
                expression->comparisons[expression->comparison_count++] =
                    (Comparison){i, other, {.sought = sought}};
            }
        }
        constants[step->slot] = step->kind == STEP_CONSTANT ? step->constant : 0;
    }
}

Expression *expression_compile(const char *text, const Table *table, Error *err) {
    Script script = {0};
    if (!expression_parse(text, table, &script, err)) {
        free(script.steps);
        fail_within(text, err);
        return NULL;
    }
    Expression *expression = NEW(Expression, 1);
    expression->text = intern(text);
    expression->script = script;
    expression->stack = NEW(Run, script.slot_count);
    expression->recalls = NEW(Recalls, script.step_count);
    find_comparisons(expression);
    return expression;
}

bool expression_group(Expression *expression, const Table *table, const Names *by, Error *err) {
    const Script *script = &expression->script;
    for (size_t i = 0; i < script->step_count && by->count > 0; i++) {
        if (script->steps[i].kind == STEP_OPERATION && script->steps[i].operation->recalls) {
            expression->grouped = groups_init(&expression->groups, table, by, err);
            return expression->grouped;
        }
    }
    return true;
}

/* The bottom of the stack always holds the first operand of what is still to come. */
const char *expression_unit(const Expression *expression, const Table *table) {
    const char *unit = "";
    for (size_t i = 0; i < expression->script.step_count; i++) {
        const Step *step = &expression->script.steps[i];
        if (step->slot == 0 && step->kind == STEP_COLUMN) {
            unit = table->columns[step->column].unit;
        } else if (step->slot == 0 && step->kind == STEP_OPERATION &&
                   !step->operation->keeps_unit) {
            unit = "";
        }
    }
    return unit;
}

static bool check_numbers(const Cell *cells, Rows rows, const char *user, Error *err) {
    if (!cells_have_label(cells, rows.count)) {
        return true;
    }
    size_t row = 0;
    while (!cell_is_label(cells[row])) {
        row++;
    }
    return FAIL(err, "row %zu: %s needs a number, not the label '%s'",
                table_row_number(rows.table, rows.first + row), user, cell_name(cells[row]));
}

static bool check_whole_numbers(const Cell *cells, Rows rows, const char *user, Error *err) {
    for (size_t row = 0; row < rows.count; row++) {
        Cell cell = cells[row];
        if (cell_is_number(cell) && (fabs(cell) > 0x1p53 || cell != (double)(int64_t)cell)) {
            return FAIL(err, "row %zu: %s works on bits and needs a whole number, not %s",
                        table_row_number(rows.table, rows.first + row), user, cell_name(cell));
        }
    }
    return true;
}

static bool check_operands(const Operation *operation, const Call *call, Rows rows, Error *err) {
    if (operation->takes == TAKES_CELLS) {
        return true;
    }
    size_t count = operation->takes == TAKES_CONDITION ? 1 : call->operand_count;
    for (size_t i = operation->takes == TAKES_CELL_AND_NUMBER; i < count; i++) {
        if (!check_numbers(call->operands[i], rows, operation->name, err) ||
            (operation->takes == TAKES_WHOLE_NUMBERS &&
             !check_whole_numbers(call->operands[i], rows, operation->name, err))) {
            return false;
        }
    }
    return true;
}

static Recall *recalls_for(Recalls *recalls, size_t group_count) {
    RESERVE(recalls->groups, recalls->capacity, group_count);
    while (recalls->count < group_count) {
        recalls->groups[recalls->count++] = (Recall){0};
    }
    return recalls->groups;
}

static bool run_operation(Expression *expression, size_t index, Rows rows, Error *err) {
    const Step *step = &expression->script.steps[index];
    Call call = {&expression->stack[step->slot], step->operand_count, rows.count,
                 expression->run_groups, NULL};
    if (!check_operands(step->operation, &call, rows, err)) {
        return false;
    }
    for (size_t i = 0; i < expression->comparison_count; i++) {
        Comparison *comparison = &expression->comparisons[i];
        if (comparison->step == index &&
            !label_check_add(&comparison->check, call.operands[comparison->operand], rows.count,
                             err)) {
            return false;
        }
    }
    if (step->operation->recalls) {
        size_t group_count = expression->grouped ? groups_count(&expression->groups) : 1;
        call.recalls = recalls_for(&expression->recalls[index], group_count);
    }
    step->operation->apply(&call);
    return true;
}

/* Leaves the results at the bottom of the stack. */
static bool run_script(Expression *expression, Rows rows, Error *err) {
    for (size_t row = 0; expression->grouped && row < rows.count; row++) {
        expression->run_groups[row] =
            groups_of_row(&expression->groups, rows.table, rows.first + row);
    }
    if (!groups_check_count(&expression->groups, err)) {
        return false;
    }
    for (size_t i = 0; i < expression->script.step_count; i++) {
        const Step *step = &expression->script.steps[i];
        Cell *slot = expression->stack[step->slot];
        if (step->kind == STEP_COLUMN) {
            memcpy(slot, rows.table->columns[step->column].cells + rows.first,
                   rows.count * sizeof *slot);
        } else if (step->kind == STEP_CONSTANT) {
            cells_fill(slot, rows.count, step->constant);
        } else if (!run_operation(expression, i, rows, err)) {
            return false;
        }
    }
    return true;
}

bool expression_evaluate(Expression *expression, const Table *table, Cell *results, Error *err) {
    for (size_t first = 0; first < table->row_count; first += RUN_ROWS) {
        Rows rows = {table, first, size_min(RUN_ROWS, table->row_count - first)};
        if (!run_script(expression, rows, err)) {
            return fail_within(expression->text, err);
        }
        memcpy(results + first, expression->stack[0], rows.count * sizeof *results);
    }
    return true;
}

bool expression_test(Expression *expression, const Table *table, bool *flags, Error *err) {
    for (size_t first = 0; first < table->row_count; first += RUN_ROWS) {
        Rows rows = {table, first, size_min(RUN_ROWS, table->row_count - first)};
        const Cell *results = expression->stack[0];
        if (!run_script(expression, rows, err) ||
            !check_numbers(results, rows, "a condition", err)) {
            return fail_within(expression->text, err);
        }
        for (size_t row = 0; row < rows.count; row++) {
            flags[first + row] = cell_is_number(results[row]) && results[row] != 0;
        }
    }
    return true;
}

bool expression_select(Expression *expression, Table *table, Error *err) {
    OWNED bool *flags = NEW(bool, table->row_count);
    if (!expression_test(expression, table, flags, err)) {
        return false;
    }
    table_keep(table, flags);
    return true;
}

void expression_report_labels(const Expression *expression, const char *option) {
    for (size_t i = 0; expression && i < expression->comparison_count; i++) {
        label_check_report(&expression->comparisons[i].check, option);
    }
}

void expression_free(Expression *expression) {
    if (!expression) {
        return;
    }
    for (size_t i = 0; i < expression->script.step_count; i++) {
        free(expression->recalls[i].groups);
    }
    if (expression->grouped) {
        groups_free(&expression->groups);
    }
    for (size_t i = 0; i < expression->comparison_count; i++) {
        label_check_free(&expression->comparisons[i].check);
    }
    free(expression->comparisons);
    free(expression->recalls);
    free(expression->stack);
    free(expression->script.steps);
    free(expression);
}
