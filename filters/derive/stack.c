#include "derive/stack.h"

#include "base/memory.h"
#include "cli/options.h"
#include "table/axes.h"
#include "table/patterns.h"

/* Adds the request's columns to `stacked`, and its name to `names`. */
static bool read_request(Stack *stack, const char *request, const Table *table, Names *names,
                         size_t **stacked, Error *err) {
    const char *name = NULL;
    const char *text = NULL;
    OWNED_BY(names_free) Names columns = {0};
    if (!option_split(request, "NAME=COLS", &name, &text, err)) {
        return false;
    }
    names_split(&columns, text, ',');
    patterns_expand(&columns, table);
    RESIZE(*stacked, names->count * stack->depth + columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        if (!table_find(table, columns.items[i], *stacked + names->count * stack->depth + i, err)) {
            return false;
        }
    }
    if (names->count > 0 && columns.count != stack->depth) {
        return FAIL(err, "%s has %zu columns and %s has %zu, but stacks must be of one length",
                    names->items[0], stack->depth, name, columns.count);
    }
    stack->depth = columns.count;
    names_add(names, name);
    return true;
}

static bool add_column(Stack *stack, const Stage *stage, Column model, Error *err) {
    size_t column = 0;
    if (!stage_add_column(stage, &stack->rows, model.name, model.unit, &column, err)) {
        return false;
    }
    table_store_column(&stack->rows, column, model.storage, model.along);
    return true;
}

static bool add_variable(Stack *stack, const Stage *stage, const Table *table,
                         const size_t *sources, Error *err) {
    OWNED Cell *names = NEW(Cell, stack->depth);
    for (size_t i = 0; i < stack->depth; i++) {
        names[i] = cell_of_text(table->columns[sources[i]].name);
    }
    Axis axis = {stage_prefixed(stage, "variable"), intern(""), stack->depth, names};
    Column model = {"variable", axis.unit, .storage = STORED_AXIS,
                    .along = table_declare_axis(&stack->rows, &axis)};
    return table_check_axes(&stack->rows, err) && add_column(stack, stage, model, err);
}

/* It has a unit if its columns agree on one. */
static Column describe_stack(const Stack *stack, const char *name, const Table *table,
                             const size_t *sources) {
    Column model = {name, table->columns[sources[0]].unit, .storage = STORED_FLOATS,
                    .along = 1U << table->axis_count};
    for (size_t i = 0; i < stack->depth; i++) {
        const Column *source = &table->columns[sources[i]];
        model.unit = source->unit == model.unit ? model.unit : intern("");
        model.storage = source->storage == STORED_FLOATS ? model.storage : STORED_CELLS;
        model.along |= source->along;
    }
    return model;
}

static void keep_unstacked(Stack *stack, const Table *table, const size_t *stacked) {
    size_t stacked_count = stack->stack_count * stack->depth;
    OWNED bool *is_stacked = NEW(bool, table->column_count);
    for (size_t i = 0; i < stacked_count; i++) {
        is_stacked[stacked[i]] = true;
    }
    for (size_t a = 0; a < table->axis_count; a++) {
        table_declare_axis(&stack->rows, &table->axes[a]);
    }
    stack->sources = NEW(size_t, table->column_count + stacked_count);
    for (size_t c = 0; c < table->column_count; c++) {
        if (!is_stacked[c]) {
            stack->sources[table_add_column_like(&stack->rows, &table->columns[c])] = c;
        }
    }
    memcpy(stack->sources + stack->rows.column_count, stacked, stacked_count * sizeof *stacked);
    stack->first_stack = stack->rows.column_count + 1;
}

bool stack_start(Stack *stack, const Stage *stage, const Names *requests, const Table *table,
                 Error *err) {
    OWNED_BY(names_free) Names names = {0};
    OWNED size_t *stacked = NEW(size_t, 1);
    bool ok = true;
    for (size_t i = 0; ok && i < requests->count; i++) {
        ok = read_request(stack, requests->items[i], table, &names, &stacked, err);
    }
    if (ok) {
        stack->stack_count = names.count;
        keep_unstacked(stack, table, stacked);
        ok = add_variable(stack, stage, table, stacked, err);
    }
    for (size_t i = 0; ok && i < names.count; i++) {
        Column model = describe_stack(stack, names.items[i], table, stacked + i * stack->depth);
        ok = add_column(stack, stage, model, err);
    }
    return ok || FAIL_WITHIN(err, "--long");
}

static void interleave(const Stack *stack, const Table *table, const size_t *sources,
                       Column *target) {
    AxisSet over = target->along & table_all_axes(table);
    size_t count = table->row_count * table_width(table, over);
    OWNED Cell *cells = NEW(Cell, count);
    for (size_t layer = 0; layer < stack->depth; layer++) {
        column_inherit_spellings(target, &(Column){.clash = table->columns[sources[layer]].clash});
        table_read(table, sources[layer], over, 0, count, cells);
        for (size_t i = 0; target->storage == STORED_CELLS && i < count; i++) {
            target->cells[i * stack->depth + layer] = cells[i];
        }
        for (size_t i = 0; target->storage == STORED_FLOATS && i < count; i++) {
            target->floats[i * stack->depth + layer] = (float)cells[i];
        }
    }
}

void stack_rows(Stack *stack, const Table *table) {
    Table *rows = &stack->rows;
    size_t unstacked = stack->first_stack - 1;
    table_drop_rows(rows, rows->row_count);
    table_extend(rows, table->row_count, rows->column_count);
    for (size_t c = 0; c < unstacked; c++) {
        column_inherit_spellings(&rows->columns[c], &table->columns[stack->sources[c]]);
        memcpy(rows->columns[c].codes, table->columns[stack->sources[c]].codes,
               table->row_count * table_row_bytes(rows, &rows->columns[c]));
    }
    for (size_t i = 0; i < stack->stack_count; i++) {
        interleave(stack, table, stack->sources + unstacked + i * stack->depth,
                   &rows->columns[stack->first_stack + i]);
    }
    size_t flag_count = table->absent ? table->row_count * table_block_size(table) : 0;
    uint8_t *absent = flag_count > 0 ? table_absent(rows, 0) : NULL;
    for (size_t i = 0; i < flag_count; i++) {
        memset(absent + i * stack->depth, table->absent[i], stack->depth);
    }
}

void stack_free(Stack *stack) {
    free(stack->sources);
    table_free(&stack->rows);
}
