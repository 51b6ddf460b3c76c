#include "model/language/translate.h"

#include "base/memory.h"
#include "model/language/functions.h"
#include "model/language/lines.h"
#include "model/language/numbers.h"
#include "model/language/sets.h"
#include "model/language/shorthand.h"
#include "model/language/terms.h"

enum { INPUT_SCORED = 2 * MAX_TRIAL_FIELDS }; /* until the number of fields is known */

typedef struct {
    Scope scope;
    Recurrence recurrence;
    TrialLines lines;
    Nodes declared;
    Nodes quantities;
    Nodes outputs;
} Translation;

static void translation_free(Translation *work) {
    scope_free(&work->scope);
    recurrence_free(&work->recurrence);
    nodes_free(&work->lines.forecasts);
    nodes_free(&work->declared);
    nodes_free(&work->quantities);
    nodes_free(&work->outputs);
}

/* Defines a declaration's name, with its value for each entry unless it is a parameter. */
static Symbol *declare(Scope *scope, const Statement *statement, SymbolKind kind) {
    const Shape shape = sets_declared_shape(scope, &statement->target);
    OWNED Value *values = NEW(Value, shape.size);
    for (size_t i = 0; i < shape.size && statement->kind != STATEMENT_PARAMETER; i++) {
        shape_bind(scope, &shape, i);
        values[i] = term_value(scope, &statement->value);
    }
    shape_bind(scope, &shape, NO_INDEX);
    Symbol *symbol = scope_define(scope, statement->target.step.name, kind, shape);
    memcpy(symbol->entries, values, shape.size * sizeof *values);
    return symbol;
}

static void require_only(Scope *scope, Value value, unsigned leaves, const char *rule) {
    if (scope->graph->leaves[value.number] & ~leaves || value.missing != NODE_FALSE) {
        scope_fail(scope, "%s", rule);
    }
}

static void declare_constant(Translation *work, const Statement *statement) {
    Scope *scope = &work->scope;
    Symbol *symbol = declare(scope, statement, SYMBOL_FIXED);
    for (size_t i = 0; i < symbol->shape.size; i++) {
        Value *entry = &symbol->entries[i];
        require_only(scope, *entry, 1U << OP_GIVEN, "a constant is made of numbers and constants");
        /* As a given, it can be changed without compiling the model again. */
        const Instruction instruction = scope->graph->instructions[entry->number];
        *entry = instruction.op == OP_CONSTANT ? scope_given(scope, instruction.constant) : *entry;
    }
}

static PriorFamily family_of(Scope *scope, const Term *prior) {
    const bool is_word = prior->step.kind == STEP_NAME || prior->step.kind == STEP_CALL;
    const PriorFamily family = is_word ? prior_family_named(prior->step.name) : PRIOR_FAMILY_COUNT;
    if (family == PRIOR_FAMILY_COUNT ||
        prior->step.operand_count != (family == PRIOR_FLAT ? 0 : 2)) {
        scope_fail(scope, "a prior is beta(A, B), gamma(SHAPE, SCALE), normal(MEAN, SD) or flat");
    }
    return family;
}

/* Without a range, a parameter has that of its prior. */
static void add_declared(Translation *work, const Statement *statement, Parameter *parameter) {
    static const Interval supports[] = {
        {-INFINITY, INFINITY}, {0, 1}, {0, INFINITY}, {-INFINITY, INFINITY}};
    Scope *scope = &work->scope;
    const Interval support = supports[parameter->declared_family];
    const double defaults[DECLARED_COUNT] = {support.from, support.to};
    double limits[DECLARED_COUNT] = {-INFINITY, INFINITY};
    for (size_t i = 0; i < DECLARED_COUNT; i++) {
        const Term *list = i < DECLARED_A ? &statement->range : &statement->value;
        const Value value = list->step.operand_count > 0 ? term_value(scope, &list->operands[i % 2])
                                                         : scope_cell(scope, defaults[i]);
        require_only(scope, value, 1U << OP_GIVEN,
                     "a range or a prior is made of numbers and constants");
        const Instruction *instruction = &scope->graph->instructions[value.number];
        limits[i] = instruction->op == OP_CONSTANT ? instruction->constant : limits[i];
        nodes_add(&work->declared, value.number);
    }
    parameter->limits = (Interval){limits[DECLARED_FROM], limits[DECLARED_TO]};
}

static void declare_parameter(Translation *work, const Statement *statement) {
    Scope *scope = &work->scope;
    Model *model = scope->model;
    const PriorFamily family = family_of(scope, &statement->value);
    Symbol *symbol = declare(scope, statement, SYMBOL_FIXED);
    if (model->parameter_count + symbol->shape.size > MAX_PARAMETERS) {
        scope_fail(scope, "a model may have up to %d parameters", MAX_PARAMETERS);
    }
    for (size_t i = 0; i < symbol->shape.size && !scope->failed; i++) {
        symbol->entries[i].number = graph_leaf(scope->graph, OP_PARAMETER, model->parameter_count);
        Parameter *parameter = &model->parameters[model->parameter_count++];
        *parameter = (Parameter){.name = symbol_entry_name(scope, symbol, i),
                                 .place = statement->place,
                                 .is_habit = statement->is_habit,
                                 .declared_family = family};
        shape_bind(scope, &symbol->shape, i);
        add_declared(work, statement, parameter);
    }
    shape_bind(scope, &symbol->shape, NO_INDEX);
}

/* Parameters are already defined, and derived values are defined here. */
static void add_quantities(Translation *work, const Statement *statement) {
    Scope *scope = &work->scope;
    Model *model = scope->model;
    const bool is_derived = statement->kind == STATEMENT_DERIVED;
    const Symbol *symbol = is_derived ? declare(scope, statement, SYMBOL_FIXED)
                                      : scope_find(scope, statement->target.step.name);
    if (model->quantity_count + symbol->shape.size > MAX_QUANTITIES) {
        scope_fail(scope, "a model may have up to %d parameters and derived values",
                   MAX_QUANTITIES);
    }
    for (size_t i = 0; i < symbol->shape.size && !scope->failed; i++) {
        const Value value = symbol->entries[i];
        require_only(scope, value, 1U << OP_GIVEN | 1U << OP_PARAMETER,
                     "a derived value is made of parameters and constants that come before it");
        const Instruction *instruction = &scope->graph->instructions[value.number];
        model->quantities[model->quantity_count++] = (Quantity){
            symbol_entry_name(scope, symbol, i),
            instruction->op == OP_PARAMETER ? instruction->operands[0] : NO_INDEX, is_derived};
        nodes_add(&work->quantities, value.number);
    }
}

static void declare_state(Translation *work, const Statement *statement) {
    Symbol *symbol = declare(&work->scope, statement, SYMBOL_STATE);
    symbol->is_shown = *symbol->name != '_';
}

static void show(Translation *work, SymbolKind kind) {
    Scope *scope = &work->scope;
    for (size_t s = 0; s < scope->names.count; s++) {
        const Symbol *symbol = scope->symbols[s];
        for (size_t i = 0; symbol->kind == kind && symbol->is_shown && i < symbol->shape.size;
             i++) {
            names_add(&scope->model->output_names, symbol_entry_name(scope, symbol, i));
            nodes_add(&work->outputs, value_or_nan(scope->graph, symbol->entries[i]));
        }
    }
}

static Node add_state(Recurrence *recurrence, Node start) {
    nodes_add(&recurrence->starts, start);
    return graph_leaf(&recurrence->graph, OP_STATE, recurrence->starts.count - 1);
}

/* So far each state has had its first value. Now it gets what the last trial left. A state that
 * may start as missing keeps a second number, which is 1 until it has a value. */
static void open_states(Translation *work, Nodes *has_flag) {
    Graph *g = work->scope.graph;
    for (size_t s = 0; s < work->scope.names.count; s++) {
        const Symbol *symbol = work->scope.symbols[s];
        for (size_t i = 0; symbol->kind == SYMBOL_STATE && i < symbol->shape.size; i++) {
            const Value first = symbol->entries[i];
            Value value = {add_state(&work->recurrence, first.number)};
            if (first.missing != NODE_FALSE) {
                const Node flag = add_state(&work->recurrence, COUNTED(first.missing));
                value.missing = OF_TWO(EQUAL, flag, NODE_ONE);
            }
            nodes_add(has_flag, first.missing != NODE_FALSE);
            symbol->entries[i] = value;
        }
    }
}

static void close_states(Translation *work, const Nodes *has_flag) {
    Graph *g = work->scope.graph;
    size_t entry = 0;
    for (size_t s = 0; s < work->scope.names.count; s++) {
        const Symbol *symbol = work->scope.symbols[s];
        for (size_t i = 0; symbol->kind == SYMBOL_STATE && i < symbol->shape.size; i++) {
            nodes_add(&work->recurrence.nexts, symbol->entries[i].number);
            if (entry < has_flag->count && has_flag->items[entry++]) {
                nodes_add(&work->recurrence.nexts, COUNTED(symbol->entries[i].missing));
            }
        }
    }
}

static void do_set(Translation *work, const Statement *statement) {
    sets_declare(&work->scope, statement);
}

static void do_line(Translation *work, const Statement *statement) {
    if (statement->kind == STATEMENT_SCORE) {
        line_score(&work->scope, statement, &work->lines);
    } else if (!line_is_deferred(statement)) {
        line_assign(&work->scope, statement);
    }
}

static void check_name(Scope *scope, const Statement *statement) {
    static const char *const reserved[] = {"arm", "choice", "reward"};
    const char *name = statement->target.step.name;
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (strcmp(name, reserved[i]) == 0) {
            scope_fail(scope, "%s has a meaning already; use another name", name);
        }
    }
    if (statement->kind != STATEMENT_PARAMETER && scope_find(scope, name)) {
        scope_fail(scope, "%s is used before it is declared", name);
    }
}

/* Does the statements of the kinds from `first` to `last`, in order. */
static bool do_pass(Translation *work, StatementKind first, StatementKind last,
                    void (*action)(Translation *, const Statement *)) {
    Scope *scope = &work->scope;
    const ModelText *text = scope->model->text;
    for (size_t i = 0; i < text->count; i++) {
        const Statement *statement = &text->statements[i];
        if (statement->kind < first || statement->kind > last) {
            continue;
        }
        if (statement->kind <= STATEMENT_STATE) {
            check_name(scope, statement);
        }
        if (!scope->failed) {
            action(work, statement);
        }
        if (!scope_spend(scope, 1)) { /* a fault in an option is not the line's */
            return strncmp(scope->err->text, "--", 2) != 0 &&
                   FAIL_WITHIN(scope->err, "%s", statement->place);
        }
    }
    return true;
}

static bool do_declarations(Translation *work) {
    return do_pass(work, STATEMENT_SET, STATEMENT_SET, do_set) &&
           do_pass(work, STATEMENT_CONSTANT, STATEMENT_CONSTANT, declare_constant) &&
           do_pass(work, STATEMENT_PARAMETER, STATEMENT_PARAMETER, declare_parameter) &&
           do_pass(work, STATEMENT_PARAMETER, STATEMENT_DERIVED, add_quantities) &&
           do_pass(work, STATEMENT_STATE, STATEMENT_STATE, declare_state);
}

static bool do_lines(Translation *work) {
    Model *model = work->scope.model;
    Graph *g = work->scope.graph;
    OWNED_BY(nodes_free) Nodes has_flag = {0};
    open_states(work, &has_flag);
    show(work, SYMBOL_STATE);
    model->shown_state_count = work->outputs.count;
    work->lines.recurrence = &work->recurrence;
    work->lines.scored = OF_TWO(EQUAL, graph_leaf(g, OP_INPUT, INPUT_SCORED), NODE_ONE);
    if (!do_pass(work, STATEMENT_SCORE, STATEMENT_ASSIGNMENT, do_line)) {
        return false;
    }
    close_states(work, &has_flag);
    show(work, SYMBOL_VALUE);
    for (size_t i = 0; i < model->score_count; i++) {
        model->scores[i].first_output += work->outputs.count;
        model->scores[i].likelihood += work->outputs.count;
    }
    nodes_add_all(&work->outputs, &work->lines.forecasts);
    model->output_count = work->outputs.count;
    model->state_count = work->recurrence.nexts.count;
    return true;
}

static bool check_whole(Translation *work, Error *err) {
    const Model *model = work->scope.model;
    for (size_t f = 0; f < model->field_count; f++) {
        const TrialField *field = &model->fields[f];
        if (field->is_number && field->set != NO_INDEX) {
            sets_require_numbers(&work->scope, field->name, &model->sets[field->set]);
        }
    }
    if (work->scope.failed) {
        return FAIL_WITHIN(err, "%s", model->name);
    }
    if (model->score_count == 0) {
        return FAIL_USAGE(err, "%s scores nothing; it needs a line such as choice ~ softmax(...)",
                          model->name);
    }
    for (size_t i = 0; i < model->text->count; i++) {
        if (line_is_deferred(&model->text->statements[i]) && !work->lines.took_habits) {
            return FAIL_USAGE(err, "--with needs a model with a line choice ~ softmax(...)");
        }
    }
    if (work->scope.design->unchosen.count > 0 && model->unchosen == NO_INDEX) {
        return FAIL_USAGE(err, "--unchosen needs a model that learns from outcome[arm]");
    }
    return !work->recurrence.graph.overflowed || FAIL_USAGE(err, "the model is too large");
}

static void make_listings(Translation *work) {
    Model *model = work->scope.model;
    Code *code = model->code;
    const Graph *graph = work->scope.graph;
    OWNED uint32_t *dependence = recurrence_dependence(&work->recurrence);
    for (size_t i = 0; i < model->quantity_count; i++) {
        model->quantities[i].depends_on = dependence[work->quantities.items[i]];
    }
    const Nodes *slopes = &work->recurrence.slopes;
    for (size_t i = 1; i < slopes->count; i += 2) {
        for (size_t p = 0; p < model->parameter_count; p++) {
            model->parameters[p].has_effect |= dependence[slopes->items[i]] >> p & 1;
        }
    }
    nodes_add_all(&work->outputs, &work->recurrence.nexts);
    code->start = listing_of(graph, &work->recurrence.starts);
    code->step = listing_of(graph, &work->outputs);
    code->learn = listing_of(graph, &work->recurrence.nexts);
    code->quantities = listing_of(graph, &work->quantities);
    code->declared = listing_of(graph, &work->declared);
    code->recurrence = recurrence_hoist(&work->recurrence, &code->inputs);
    for (size_t i = 0; i < code->inputs.count; i++) { /* it comes after the fields */
        Instruction *instruction = &code->inputs.instructions[i];
        if (instruction->op == OP_INPUT && instruction->operands[0] == INPUT_SCORED) {
            instruction->operands[0] = (Node)model->field_count;
        }
    }
}

bool model_translate(Model *model, const TaskDesign *design, const Table *table, Error *err) {
    OWNED_BY(translation_free) Translation work = {.recurrence = recurrence_new()};
    Scope *scope = &work.scope;
    *scope = (Scope){model, design, table, &work.recurrence.graph, .err = err};
    model->sets = NEW(Set, MAX_SETS);
    for (size_t i = 0; i < FIRST_FREE_GIVEN; i++) {
        scope_given(scope, 0);
    }
    if (!text_find_numbers(model->text, &scope->numbers, err)) {
        return false;
    }
    if (text_mentions(model->text, "arm")) {
        sets_define_arms(scope);
    }
    if (scope->failed || !do_declarations(&work) || !do_lines(&work) || !check_whole(&work, err)) {
        return false;
    }
    make_listings(&work);
    return true;
}
