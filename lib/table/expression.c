#include "table/expression.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "table/axes.h"
#include "table/cells.h"
#include "table/groups.h"
#include "table/label_check.h"
#include "table/script_traits.h"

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
} LabelTest;

struct Expression {
    const char *text;
    Script script;
    Run *stack;
    Recalls *recalls; /* for each step */
    size_t comparison_count;
    LabelTest *comparisons; /* in the order of their steps */
    bool is_rounded;        /* as in Call; nor can any operand then be a label */
    bool grouped;
    Groups groups;
    size_t *key_columns;
    Table keys;                  /* those columns, for the rows of one run */
    size_t run_groups[RUN_ROWS]; /* from 1; absent cells are in group 0 */
};

/* The rows being evaluated or, in a table with axes, the cells of its blocks over some of them. */
typedef struct {
    const Table *table;
    AxisSet over;
    size_t total;
    size_t first;
    size_t count;
} RowRun;

static RowRun rows_of(const Expression *expression, const Table *table) {
    AxisSet over = script_along(&expression->script, table);
    return (RowRun){table, over, table->row_count * table_width(table, over), 0, 0};
}

static bool next_run(RowRun *rows) {
    rows->first += rows->count;
    rows->count = size_min(RUN_ROWS, rows->total - rows->first);
    return rows->count > 0;
}

/* In the long table. Over only some of the axes, it is that of the first row of the block. */
static size_t row_number(RowRun rows, size_t index) {
    size_t width = table_width(rows.table, rows.over);
    size_t size = table_block_size(rows.table);
    size_t position = rows.first + index;
    return (table_row_number(rows.table, position / width) - 1) * size +
           (width == size ? position % width : 0) + 1;
}

static const uint8_t *absent_flags(RowRun rows) {
    bool known = rows.table->absent && rows.over == table_all_axes(rows.table);
    return known ? rows.table->absent + rows.first : NULL;
}

static void read_column(RowRun rows, size_t column, Cell *cells) {
    table_read(rows.table, column, rows.over, rows.first, rows.count, cells);
    const uint8_t *absent = absent_flags(rows);
    for (size_t i = 0; absent && i < rows.count; i++) {
        cells[i] = absent[i] ? CELL_MISSING : cells[i];
    }
}

static bool fail_within(const char *text, Error *err) {
    return FAIL_WITHIN(err, "in \"%.*s%s\"", QUOTED_CHARACTERS, text,
                       strlen(text) > QUOTED_CHARACTERS ? "..." : "");
}

/* The first operand is compared with each of the others. */
static void find_comparisons(Expression *expression) {
    const Script *script = &expression->script;
    OWNED Cell *constants = NEW(Cell, script->slot_count); /* 0 where a slot holds none */
    expression->comparisons = NEW(LabelTest, script->step_count);
    for (size_t i = 0; i < script->step_count; i++) {
        const Step *step = &script->steps[i];
        const bool compares = step->kind == STEP_OPERATION && step->operation->tests_equality;
        for (size_t k = 0; compares && k < step->operand_count; k++) {
            const Cell sought = constants[step->slot + k];
            const size_t other = k == 0;
            if (cell_is_label(sought) && !cell_is_label(constants[step->slot + other]) &&
                (k > 0 || step->operand_count == 2)) {
                expression->comparisons[expression->comparison_count++] =
                    (LabelTest){i, other, {.sought = sought}};
            }
        }
        if (step->operation == operator_named("like") && cell_is_label(constants[step->slot + 1])) {
            expression->comparisons[expression->comparison_count++] =
                (LabelTest){i, 0, {.sought = constants[step->slot + 1], .is_pattern = true}};
        }
        constants[step->slot] = step->kind == STEP_CONSTANT ? step->constant : 0;
    }
}

static Expression *expression_new(const char *text, Script script) {
    Expression *expression = NEW(Expression, 1);
    expression->text = intern(text);
    expression->script = script;
    expression->stack = NEW(Run, script.slot_count);
    expression->recalls = NEW(Recalls, script.step_count);
    find_comparisons(expression);
    return expression;
}

static bool check_distances(const Script *script, Error *err) {
    for (size_t i = 0; i < script->step_count; i++) {
        const Step *step = &script->steps[i];
        if (step->operation == function_named("previous") && step->operand_count == 2) {
            Cell rows = step[-1].kind == STEP_CONSTANT ? step[-1].constant : CELL_MISSING;
            if (!(rows >= 1 && rows <= MAX_RECALLED_ROWS && rows == floor(rows))) {
                return FAIL_USAGE(err, "in previous(x, n), write n as a whole number from 1 to %d",
                                  MAX_RECALLED_ROWS);
            }
        }
    }
    return true;
}

Expression *expression_compile(const char *text, const Table *table, Error *err) {
    Script script = {0};
    if (!expression_parse(text, table, &script, err) || !check_distances(&script, err)) {
        free(script.steps);
        fail_within(text, err);
        return NULL;
    }
    return expression_new(text, script);
}

const Script *expression_script(const Expression *expression) {
    return &expression->script;
}

bool expression_group(Expression *expression, const Table *table, const Names *by, Error *err) {
    if (by->count == 0 || !script_recalls_rows(&expression->script)) {
        return true;
    }
    expression->key_columns = NEW(size_t, by->count);
    for (size_t i = 0; i < by->count; i++) {
        if (!table_find(table, by->items[i], &expression->key_columns[i], err)) {
            return false;
        }
        table_add_column(&expression->keys, table->columns[expression->key_columns[i]].name, "");
    }
    expression->grouped = groups_init(&expression->groups, &expression->keys, by, err);
    return expression->grouped;
}

static void add_step(Script *script, Step step) {
    RESERVE(script->steps, script->capacity, script->step_count + 1);
    script->steps[script->step_count++] = step;
    script->slot_count = size_max(script->slot_count, step.slot + 1);
}

/* Adds `and` and the steps from `first` up to `end` to the script. The labels that they seek are
 * then its concern, since the whole expression may never meet them once the axes are cut. */
static void add_conjunct(Script *script, Expression *whole, size_t first, size_t end) {
    const Step *steps = whole->script.steps;
    for (size_t i = first; i < end; i++) {
        Step step = steps[i];
        step.slot = step.slot - steps[end - 1].slot + 1;
        add_step(script, step);
    }
    add_step(script,
             (Step){STEP_OPERATION, 0, .operation = operator_named("and"), .operand_count = 2});
    size_t kept = 0;
    for (size_t i = 0; i < whole->comparison_count; i++) {
        if (whole->comparisons[i].step < first || whole->comparisons[i].step >= end) {
            whole->comparisons[kept++] = whole->comparisons[i];
        }
    }
    whole->comparison_count = kept;
}

/* Reads backwards, so that each operand is met at its last step. It begins after the nearest
 * earlier step that leaves a result lower on the stack. */
Expression *expression_part_on_axes(Expression *expression, const Table *table) {
    const Step *steps = expression->script.steps;
    Script part = {0};
    add_step(&part, (Step){STEP_CONSTANT, 0, .constant = 1});
    size_t end = script_recalls_rows(&expression->script) ? 0 : expression->script.step_count;
    while (end > 0) {
        size_t first = end - 1;
        if (steps[first].kind != STEP_OPERATION ||
            steps[first].operation != operator_named("and")) {
            while (first > 0 && steps[first - 1].slot >= steps[end - 1].slot) {
                first--;
            }
            if (columns_stored_as(steps + first, end - first, table, STORED_AXIS)) {
                add_conjunct(&part, expression, first, end);
            }
        }
        end = first;
    }
    return expression_new(expression->text, part);
}

static bool check_numbers(const Cell *cells, RowRun rows, const char *user, Error *err) {
    if (!cells_have_label(cells, rows.count)) {
        return true;
    }
    size_t row = 0;
    while (!cell_is_label(cells[row])) {
        row++;
    }
    return FAIL(err, "row %zu: %s needs a number, not the label '%s'", row_number(rows, row), user,
                cell_name(cells[row]));
}

static bool check_whole_numbers(const Cell *cells, RowRun rows, const char *user, Error *err) {
    for (size_t row = 0; row < rows.count; row++) {
        Cell cell = cells[row];
        if (cell_is_number(cell) && (fabs(cell) > 0x1p53 || cell != (double)(int64_t)cell)) {
            return FAIL(err, "row %zu: %s works on bits and needs a whole number, not %s",
                        row_number(rows, row), user, cell_name(cell));
        }
    }
    return true;
}

static bool check_operands(const Operation *operation, const Call *call, RowRun rows, Error *err) {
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

static bool run_operation(Expression *expression, size_t index, RowRun rows, Error *err) {
    const Step *step = &expression->script.steps[index];
    Call call = {&expression->stack[step->slot],
                 step->operand_count,
                 rows.count,
                 expression->run_groups,
                 NULL,
                 expression->is_rounded};
    if (!expression->is_rounded && !check_operands(step->operation, &call, rows, err)) {
        return false;
    }
    for (size_t i = 0; i < expression->comparison_count; i++) {
        LabelTest *comparison = &expression->comparisons[i];
        if (comparison->step == index &&
            !label_check_add(&comparison->check, call.operands[comparison->operand], rows.count,
                             err)) {
            return false;
        }
    }
    if (step->operation->recalls) {
        size_t group_count = expression->grouped ? groups_count(&expression->groups) : 1;
        call.recalls = recalls_for(&expression->recalls[index], group_count + 1);
    }
    step->operation->apply(&call);
    return true;
}

static bool find_groups(Expression *expression, RowRun rows, Error *err) {
    Table *keys = &expression->keys;
    const uint8_t *absent = absent_flags(rows);
    table_read_columns(rows.table, expression->key_columns, rows.over, rows.first, rows.count,
                       keys);
    for (size_t row = 0; row < rows.count; row++) {
        size_t *group = &expression->run_groups[row];
        *group = !(absent && absent[row]);
        *group += *group && expression->grouped ? groups_of_row(&expression->groups, keys, row) : 0;
    }
    return groups_check_count(&expression->groups, err);
}

/* rat == 3.10 would also hold for rat 3.1. */
static bool check_compared_column(const Script *script, size_t index, const Table *table,
                                  Error *err) {
    const Step *own = &script->steps[index];
    const Column *column = &table->columns[own->column];
    const Step *end = script->steps + script->step_count;
    for (const Step *user = own + 1; column->clash && user < end; user++) {
        if (user->kind == STEP_OPERATION && user->slot <= own->slot) {
            return !user->operation->tests_equality || column_check_clash(column, err);
        }
    }
    return true;
}

/* Leaves the results at the bottom of the stack. */
static bool run_script(Expression *expression, RowRun rows, Error *err) {
    if (script_recalls_rows(&expression->script) && !find_groups(expression, rows, err)) {
        return false;
    }
    for (size_t i = 0; i < expression->script.step_count; i++) {
        const Step *step = &expression->script.steps[i];
        Cell *slot = expression->stack[step->slot];
        if (step->kind == STEP_COLUMN) {
            if (!check_compared_column(&expression->script, i, rows.table, err)) {
                return false;
            }
            read_column(rows, step->column, slot);
        } else if (step->kind == STEP_CONSTANT) {
            cells_fill(slot, rows.count, step->constant);
        } else if (!run_operation(expression, i, rows, err)) {
            return false;
        }
    }
    return true;
}

bool expression_evaluate(Expression *expression, const Table *table, Cell *results, Error *err) {
    for (RowRun rows = rows_of(expression, table); next_run(&rows);) {
        if (!run_script(expression, rows, err)) {
            return fail_within(expression->text, err);
        }
        memcpy(results + rows.first, expression->stack[0], rows.count * sizeof *results);
    }
    return true;
}

/* What is too large for a float becomes missing, as any overflow does. */
VECTORISED static void narrow(const Cell *restrict cells, float *restrict floats) {
    for (size_t i = 0; i < RUN_ROWS; i++) {
        float value = (float)cells[i];
        floats[i] = value + value * 0;
    }
}

bool expression_store(Expression *expression, Table *table, size_t column, Error *err) {
    Column *target = &table->columns[column];
    if (target->storage == STORED_CELLS) {
        script_pass_spellings(&expression->script, table, target);
        return expression_evaluate(expression, table, target->cells, err);
    }
    expression->is_rounded = script_is_smooth(&expression->script);
    for (RowRun rows = rows_of(expression, table); next_run(&rows);) {
        if (!run_script(expression, rows, err)) {
            return fail_within(expression->text, err);
        }
        float narrowed[RUN_ROWS];
        narrow(expression->stack[0], narrowed);
        memcpy(target->floats + rows.first, narrowed, rows.count * sizeof *narrowed);
    }
    return true;
}

bool expression_test(Expression *expression, const Table *table, bool *flags, Error *err) {
    for (RowRun rows = rows_of(expression, table); next_run(&rows);) {
        const Cell *results = expression->stack[0];
        if (!run_script(expression, rows, err) ||
            !check_numbers(results, rows, "a condition", err)) {
            return fail_within(expression->text, err);
        }
        for (size_t row = 0; row < rows.count; row++) {
            flags[rows.first + row] = cell_is_number(results[row]) && results[row] != 0;
        }
    }
    return true;
}

bool expression_select(Expression *expression, Table *table, Error *err) {
    RowRun rows = rows_of(expression, table);
    OWNED bool *flags = NEW(bool, rows.total);
    if (!expression_test(expression, table, flags, err)) {
        return false;
    }
    table_keep_cells(table, rows.over, flags);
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
        for (size_t group = 0; group < expression->recalls[i].count; group++) {
            free(expression->recalls[i].groups[group].history);
        }
        free(expression->recalls[i].groups);
    }
    if (expression->grouped) {
        groups_free(&expression->groups);
    }
    table_free(&expression->keys);
    free(expression->key_columns);
    for (size_t i = 0; i < expression->comparison_count; i++) {
        label_check_free(&expression->comparisons[i].check);
    }
    free(expression->comparisons);
    free(expression->recalls);
    free(expression->stack);
    free(expression->script.steps);
    free(expression);
}
