#include "model/language/scope.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

void scope_free(Scope *scope) {
    for (size_t i = 0; i < scope->names.count; i++) {
        free(scope->symbols[i]->entries);
        free(scope->symbols[i]);
    }
    for (size_t i = 0; i < MAX_SETS; i++) {
        free(scope->members[i]);
    }
    free(scope->symbols);
    dictionary_free(&scope->names);
    dictionary_free(&scope->numbers);
}

void scope_fail(Scope *scope, const char *format, ...) {
    if (!scope->failed) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(scope->err->text, sizeof scope->err->text, format, arguments);
        va_end(arguments);
        scope->err->kind = ERROR_USAGE;
        scope->failed = true;
    }
}

bool scope_spend(Scope *scope, size_t work) {
    scope->work += work;
    if (scope->work > MAX_NODES || scope->graph->overflowed) {
        scope_fail(scope, "the model is too large: a trial may take up to a million steps");
    }
    return !scope->failed;
}

Symbol *scope_find(const Scope *scope, const char *name) {
    size_t index;
    return dictionary_find(&scope->names, name, strlen(name), &index) ? scope->symbols[index]
                                                                      : NULL;
}

bool scope_computes_with(const Scope *scope, const char *name) {
    return dictionary_find(&scope->numbers, name, strlen(name), &(size_t){0});
}

Symbol *scope_define(Scope *scope, const char *name, SymbolKind kind, Shape shape) {
    const size_t known = scope->names.count;
    const size_t index = dictionary_add(&scope->names, name, strlen(name));
    if (index == known) {
        RESERVE(scope->symbols, scope->symbol_capacity, known + 1);
        scope->symbols[index] = NEW(Symbol, 1);
    }
    Symbol *symbol = scope->symbols[index];
    free(symbol->entries);
    *symbol = (Symbol){name, kind, NO_INDEX, NO_INDEX, shape, NULL, false};
    symbol->entries = NEW(Value, shape.size);
    scope_spend(scope, shape.size);
    return symbol;
}

Value scope_given(Scope *scope, double value) {
    Code *code = scope->model->code;
    RESERVE(code->givens, code->given_capacity, code->given_count + 1);
    code->givens[code->given_count] = value;
    return (Value){graph_leaf(scope->graph, OP_GIVEN, code->given_count++)};
}

/* A label's number differs from run to run, so it is kept out of the code. */
Value scope_cell(Scope *scope, Cell cell) {
    if (cell_is_missing(cell)) {
        return (Value){.missing = NODE_TRUE};
    }
    if (cell_is_number(cell)) {
        return (Value){graph_constant(scope->graph, cell)};
    }
    const Code *code = scope->model->code;
    const double field = field_of_cell(cell);
    size_t given = FIRST_FREE_GIVEN;
    while (given < code->given_count && code->givens[given] != field) {
        given++;
    }
    scope_spend(scope, given / 16);
    const Node node = given < code->given_count ? graph_leaf(scope->graph, OP_GIVEN, given)
                                                : scope_given(scope, field).number;
    return (Value){node, NODE_FALSE, true, cell};
}

size_t scope_add_set(Scope *scope, Set set) {
    Model *model = scope->model;
    if (model->set_count == MAX_SETS) {
        scope_fail(scope, "a model may have up to %d sets", MAX_SETS);
        return 0;
    }
    const size_t index = model->set_count++;
    model->sets[index] = set;
    model->sets[index].members = NEW(Cell, set.count);
    scope->members[index] = NEW(Value, set.count);
    scope->bound[index] = NO_INDEX;
    for (size_t m = 0; m < set.count; m++) {
        const Cell cell = model->sets[index].members[m] = set.members[m];
        const Value value =
            set.is_listed ? scope_cell(scope, cell) : scope_given(scope, field_of_cell(cell));
        scope->members[index][m] = (Value){value.number, NODE_FALSE, true, cell};
    }
    return index;
}

/* `source` is the column, or NULL for none. */
static Value add_field(Scope *scope, const char *name, const char *source, bool is_number) {
    Model *model = scope->model;
    TrialField field = {name, NO_INDEX, NO_INDEX, is_number, false};
    if (source && scope->table && !scope->failed) {
        scope->failed = !table_find(scope->table, source, &field.column, scope->err);
    }
    if (model->field_count == MAX_TRIAL_FIELDS) {
        scope_fail(scope, "a model may read up to %d columns", MAX_TRIAL_FIELDS);
    }
    RESERVE(model->fields, scope->field_capacity, model->field_count + 1);
    model->fields[model->field_count] = field;
    Graph *graph = scope->graph;
    const Node input = graph_leaf(graph, OP_INPUT, model->field_count++);
    const Node present = graph_binary(graph, OP_EQUAL, input, input);
    return (Value){graph_select(graph, present, input, NODE_ZERO),
                   graph_unary(graph, OP_OPPOSITE, present)};
}

static Symbol *define_column(Scope *scope, const char *name) {
    Model *model = scope->model;
    const bool is_choice = strcmp(name, "choice") == 0;
    const bool is_reward = strcmp(name, "reward") == 0;
    const char *source = is_choice ? scope->design->choice : name;
    source = is_reward ? scope->design->reward : source;
    Symbol *symbol = scope_define(scope, name, SYMBOL_FIXED, NO_SHAPE);
    symbol->field = model->field_count;
    symbol->entries[0] =
        add_field(scope, name, source, is_reward || scope_computes_with(scope, name));
    if (scope->failed && scope->err->kind == ERROR_DATA) {
        error_set_place(scope->err, is_choice || is_reward ? "--%s" : "nothing above defines %s",
                        name);
    }
    if (is_choice) { /* a trial without one is missed, and never reaches the code */
        model->choice = symbol->field;
        model->fields[symbol->field].set = model->arms;
        symbol->entries[0] = (Value){graph_leaf(scope->graph, OP_INPUT, symbol->field)};
    }
    model->reward = is_reward ? symbol->field : model->reward;
    return symbol;
}

static bool find_built_in(Scope *scope, const char *name, Value *value) {
    static const char *const givens[] = {"reward_scale", "reward_min", "reward_max"};
    for (size_t i = 0; i < COUNT_OF(givens); i++) {
        if (strcmp(name, givens[i]) == 0) {
            *value = (Value){graph_leaf(scope->graph, OP_GIVEN, i)};
            return true;
        }
    }
    if (strcmp(name, "is_forced") == 0) {
        Graph *graph = scope->graph;
        const Value forced = add_field(scope, name, scope->design->forced, true);
        const Node free = graph_binary(graph, OP_EQUAL, forced.number, NODE_ZERO);
        *value = (Value){graph_select(graph, free, NODE_ZERO, NODE_ONE)};
        return true;
    }
    Cell cell = INFINITY;
    if ((scope->table && table_has(scope->table, name, NULL)) ||
        (strcasecmp(name, "inf") != 0 && !expression_constant(name, &cell))) {
        return false;
    }
    *value = scope_cell(scope, cell);
    return true;
}

static bool is_same_column(const Scope *scope, const char *name, const char *other) {
    size_t columns[2];
    return strcmp(name, other) == 0 ||
           (scope->table && table_means(scope->table, name, &columns[0]) &&
            table_means(scope->table, other, &columns[1]) && columns[0] == columns[1]);
}

/* A column has one field, whichever name the text uses. A second would escape the check that a
 * choice is scored before it is learned from, and would keep its real value in a simulation. */
static const char *usual_name(const Scope *scope, const char *name) {
    if (strcmp(name, "choice") == 0 || strcmp(name, "reward") == 0) {
        return name;
    }
    if (is_same_column(scope, name, scope->design->choice)) {
        return "choice";
    }
    if (is_same_column(scope, name, scope->design->reward)) {
        return "reward";
    }
    for (size_t f = 0; f < scope->model->field_count; f++) {
        const char *known = scope->model->fields[f].name;
        if (scope_find(scope, known) && is_same_column(scope, name, known)) {
            return known;
        }
    }
    return name;
}

Symbol *scope_resolve(Scope *scope, const char *name) {
    Symbol *symbol = scope_find(scope, name);
    Value value;
    if (!symbol && find_built_in(scope, name, &value)) {
        symbol = scope_define(scope, name, SYMBOL_FIXED, NO_SHAPE);
        symbol->entries[0] = value;
    }
    if (!symbol && !scope->failed) {
        const char *usual = usual_name(scope, name);
        symbol = scope_find(scope, usual);
        symbol = symbol ? symbol : define_column(scope, usual);
        if (symbol->field != NO_INDEX && scope_computes_with(scope, name)) {
            scope->model->fields[symbol->field].is_number = true;
        }
    }
    return scope->failed ? NULL : symbol;
}

Symbol *scope_outcomes(Scope *scope) {
    static const char name[] = "outcome[]"; /* a plain `outcome` is a column like any other */
    Model *model = scope->model;
    Symbol *symbol = scope_find(scope, name);
    if (symbol) {
        return symbol;
    }
    const Symbol *choice = scope_resolve(scope, "choice");
    const Symbol *reward = scope_resolve(scope, "reward");
    if (!choice || !reward) {
        return NULL;
    }
    Shape shape = NO_SHAPE;
    shape_add(scope, &shape, model->arms);
    symbol = scope_define(scope, name, SYMBOL_FIXED, shape);
    const Names *columns = &scope->design->unchosen;
    model->unchosen = model->field_count;
    for (size_t arm = 0; arm < shape.size; arm++) {
        const char *source = columns->count > 0 ? columns->items[arm % columns->count] : NULL;
        const Value shown = add_field(scope, "unchosen", source, true);
        const Value paid = reward->entries[0];
        const Node chosen = graph_binary(scope->graph, OP_EQUAL, choice->entries[0].number,
                                         scope->members[model->arms][arm].number);
        symbol->entries[arm] =
            (Value){graph_select(scope->graph, chosen, paid.number, shown.number),
                    graph_select(scope->graph, chosen, paid.missing, shown.missing)};
    }
    if (scope->failed) {
        error_set_place(scope->err, "--unchosen");
    }
    return scope->failed ? NULL : symbol;
}

void shape_add(Scope *scope, Shape *shape, size_t set) {
    const Set *sets = scope->model->sets;
    for (size_t i = 0; i < shape->count; i++) {
        if (shape->sets[i] == set) {
            scope_fail(scope, "%s is an index twice; for pairs, declare: set other = %s",
                       sets[set].name, sets[set].name);
        }
    }
    if (shape->count == MAX_INDICES || shape->size * sets[set].count > MAX_ENTRIES) {
        scope_fail(scope, "a name may have up to %d indices and %d entries", MAX_INDICES,
                   MAX_ENTRIES);
    }
    if (!scope->failed) {
        shape->sets[shape->count++] = set;
        shape->size *= sets[set].count;
    }
}

void shape_bind(Scope *scope, const Shape *shape, size_t entry) {
    for (size_t i = shape->count, rest = entry; i-- > 0;) {
        const size_t count = scope->model->sets[shape->sets[i]].count;
        scope->bound[shape->sets[i]] = entry == NO_INDEX ? NO_INDEX : rest % count;
        rest /= count;
    }
}

const char *symbol_entry_name(const Scope *scope, const Symbol *symbol, size_t entry) {
    const char *name = symbol->name;
    for (size_t i = 0, stride = symbol->shape.size; i < symbol->shape.count; i++) {
        const Set *set = &scope->model->sets[symbol->shape.sets[i]];
        stride /= set->count;
        name = intern_format("%s_%s", name, cell_name(set->members[entry / stride % set->count]));
    }
    return name;
}
