#include "model/language/terms.h"

#include "base/memory.h"
#include "model/language/functions.h"

#include <strings.h>

bool term_calls(const Term *term, const char *function) {
    return term->step.kind == STEP_CALL && strcasecmp(term->step.name, function) == 0;
}

size_t term_set(const Scope *scope, const Term *term) {
    const bool is_plain = term->step.kind == STEP_NAME && term->step.operand_count == 0;
    const Symbol *symbol = is_plain ? scope_find(scope, term->step.name) : NULL;
    return symbol ? symbol->set : NO_INDEX;
}

static bool is_reduction(const Term *term) {
    return term->step.operand_count == 1 && (term_calls(term, "sum") || term_calls(term, "mean") ||
                                             term_calls(term, "max") || term_calls(term, "min"));
}

static void add_once(Scope *scope, Shape *shape, size_t set) {
    bool known = scope->index_columns[set] != NULL; /* the trial says which member that is */
    for (size_t i = 0; i < shape->count; i++) {
        known |= shape->sets[i] == set;
    }
    if (!known) {
        shape_add(scope, shape, set);
    }
}

void term_add_sets(Scope *scope, const Term *term, Shape *shape) {
    if (!scope_spend(scope, 1) || is_reduction(term) || term_calls(term, "count")) {
        return;
    }
    const bool is_plain = term->step.kind == STEP_NAME && term->step.operand_count == 0;
    const Symbol *symbol = is_plain ? scope_find(scope, term->step.name) : NULL;
    if (symbol && symbol->kind == SYMBOL_SET) {
        add_once(scope, shape, symbol->set);
    }
    for (size_t i = 0; symbol && i < symbol->shape.count; i++) {
        add_once(scope, shape, symbol->shape.sets[i]);
    }
    for (size_t i = 0; i < term->step.operand_count; i++) {
        term_add_sets(scope, &term->operands[i], shape);
    }
}

/* Runs over the sets that the line is not already running over; failing any, over all. */
static Value reduce(Scope *scope, const Term *term) {
    const char *name = term->step.name;
    Shape named = NO_SHAPE;
    Shape unbound = NO_SHAPE;
    term_add_sets(scope, &term->operands[0], &named);
    for (size_t i = 0; i < named.count; i++) {
        if (scope->bound[named.sets[i]] == NO_INDEX) {
            shape_add(scope, &unbound, named.sets[i]);
        }
    }
    if (named.count == 0) {
        scope_fail(scope, "%s() has no set to run over, as %s(q[arm]) has", name, name);
    }
    const Shape *shape = unbound.count > 0 ? &unbound : &named;
    size_t former[MAX_SETS];
    memcpy(former, scope->bound, sizeof former);
    OWNED Value *values = NEW(Value, shape->size);
    for (size_t entry = 0; entry < shape->size; entry++) {
        shape_bind(scope, shape, entry);
        values[entry] = term_value(scope, &term->operands[0]);
    }
    memcpy(scope->bound, former, sizeof former);
    if (term_calls(term, "max") || term_calls(term, "min")) {
        return function_apply(scope, name, values, shape->size);
    }
    const Value ratio[] = {shape->size > 1 ? function_apply(scope, "+", values, shape->size)
                                           : values[0],
                           scope_cell(scope, term_calls(term, "mean") ? (double)shape->size : 1)};
    return function_apply(scope, "/", ratio, 2);
}

static size_t bound_member(Scope *scope, size_t set) {
    if (scope->bound[set] == NO_INDEX) {
        const char *name = scope->model->sets[set].name;
        scope_fail(scope,
                   "this has a value for each %s, where one is needed; use an index or sum()",
                   name);
    }
    return scope->failed ? 0 : scope->bound[set];
}

/* count(SET), or place(SET), which is from 1. */
static Value describe_set(Scope *scope, const Term *term) {
    const size_t set = term->step.operand_count == 1 ? term_set(scope, term->operands) : NO_INDEX;
    if (set == NO_INDEX) {
        scope_fail(scope, "%s() takes the name of a set", term->step.name);
        return (Value){0};
    }
    return scope_cell(scope, (double)(term_calls(term, "count") ? scope->model->sets[set].count
                                                                : bound_member(scope, set) + 1));
}

/* A label in the text that a set lacks is a slip, which would otherwise just never match. */
static void check_member(Scope *scope, size_t set, const Term *term) {
    if (set == NO_INDEX || term->step.kind != STEP_CONSTANT ||
        !cell_is_label(term->step.constant)) {
        return;
    }
    const Set *members = &scope->model->sets[set];
    if ((scope->table || members->is_listed) &&
        set_find(members, field_of_cell(term->step.constant)) == NO_INDEX) {
        scope_fail(scope, "'%s' is not among the members of %s (%s)",
                   cell_name(term->step.constant), members->name, set_member_names(members));
    }
}

/* Narrows the selection by one index. `index` is NULL where the text leaves it out. */
static void select_along(Scope *scope, size_t set, const Term *index, Candidates *selection) {
    Graph *graph = scope->graph;
    const size_t member_count = scope->model->sets[set].count;
    const Term column = {.step = {STEP_NAME, .name = scope->index_columns[set]}};
    index = !index && column.step.name && scope->bound[set] == NO_INDEX ? &column : index;
    if (!index || term_set(scope, index) == set) {
        for (size_t i = 0; i < selection->count; i++) {
            selection->entries[i] = selection->entries[i] * member_count + bound_member(scope, set);
        }
        return;
    }
    check_member(scope, set, index);
    const Value value = term_value(scope, index);
    const size_t most = selection->count * member_count;
    Candidates narrower = {0, NEW(size_t, most), NEW(Node, most), selection->missing};
    Node found = NODE_FALSE;
    for (size_t m = 0; m < member_count && scope_spend(scope, selection->count); m++) {
        const Node equal = values_equal(scope, value, scope->members[set][m]);
        found = graph_binary(graph, OP_EITHER, found, equal);
        for (size_t i = 0; i < selection->count && equal != NODE_FALSE; i++) {
            narrower.entries[narrower.count] = selection->entries[i] * member_count + m;
            narrower.truths[narrower.count++] =
                graph_binary(graph, OP_BOTH, selection->truths[i], equal);
        }
    }
    const Node unfound =
        graph_binary(graph, OP_EITHER, value.missing, graph_unary(graph, OP_OPPOSITE, found));
    narrower.missing = graph_binary(graph, OP_EITHER, narrower.missing, unfound);
    candidates_free(selection);
    *selection = narrower;
}

Candidates term_select(Scope *scope, const Term *term, const Symbol *symbol) {
    Candidates selection = {1, NEW(size_t, 1), NEW(Node, 1), NODE_FALSE};
    selection.truths[0] = NODE_TRUE;
    const size_t given = term->step.operand_count;
    if (given > 0 && given != symbol->shape.count) {
        scope_fail(scope, "%s has %zu ind%s, not %zu", term->step.name, symbol->shape.count,
                   symbol->shape.count == 1 ? "ex" : "ices", given);
    }
    for (size_t i = 0; i < symbol->shape.count && !scope->failed; i++) {
        select_along(scope, symbol->shape.sets[i], given > 0 ? &term->operands[i] : NULL,
                     &selection);
    }
    selection.count = scope->failed ? 0 : selection.count;
    return selection;
}

void candidates_free(Candidates *selection) {
    free(selection->entries);
    free(selection->truths);
}

static Value name_value(Scope *scope, const Term *term) {
    const char *name = term->step.name;
    for (size_t set = 0; set < scope->model->set_count; set++) { /* within a declaration */
        if (scope->index_columns[set] == name && scope->bound[set] != NO_INDEX) {
            return scope->members[set][scope->bound[set]];
        }
    }
    const Symbol *own = scope_find(scope, name);
    const bool means_outcomes = strcmp(name, "outcome") == 0 && term->step.operand_count > 0 &&
                                scope->model->arms != NO_INDEX && (!own || own->shape.count == 0);
    const Symbol *symbol = means_outcomes ? scope_outcomes(scope) : scope_resolve(scope, name);
    if (!symbol) {
        return (Value){0};
    }
    OWNED_BY(candidates_free) Candidates selection = term_select(scope, term, symbol);
    if (selection.count == 0) {
        return (Value){.missing = NODE_TRUE};
    }
    if (symbol->kind == SYMBOL_SET) {
        return scope->members[symbol->set][bound_member(scope, symbol->set)];
    }
    Value value = symbol->entries[selection.entries[selection.count - 1]];
    for (size_t i = selection.count - 1; i-- > 0;) {
        value = value_select(scope->graph, selection.truths[i],
                             symbol->entries[selection.entries[i]], value);
    }
    value.missing = graph_binary(scope->graph, OP_EITHER, value.missing, selection.missing);
    return value;
}

/* The set that a term's value is sure to be in, or NO_INDEX. */
static size_t set_holding(const Scope *scope, const Term *term) {
    const bool is_choice = term->step.kind == STEP_NAME && strcmp(term->step.name, "choice") == 0;
    return is_choice ? scope->model->arms : term_set(scope, term);
}

Value term_value(Scope *scope, const Term *term) {
    const Step *step = &term->step;
    if (!scope_spend(scope, 1)) {
        return (Value){0};
    }
    if (step->kind == STEP_CONSTANT || step->kind == STEP_NAME) {
        return step->kind == STEP_NAME ? name_value(scope, term)
                                       : scope_cell(scope, step->constant);
    }
    if (is_reduction(term)) {
        return reduce(scope, term);
    }
    if (term_calls(term, "count") || term_calls(term, "place")) {
        return describe_set(scope, term);
    }
    OWNED Value *operands = NEW(Value, step->operand_count);
    for (size_t i = 0; i < step->operand_count; i++) {
        operands[i] = term_value(scope, &term->operands[i]);
        if (step->kind == STEP_OPERATION && step->operation->takes == TAKES_CELLS) {
            check_member(scope, set_holding(scope, &term->operands[i == 0]), &term->operands[i]);
        }
    }
    return function_apply(scope, step->kind == STEP_CALL ? step->name : step->operation->name,
                          operands, step->operand_count);
}
