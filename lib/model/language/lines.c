#include "model/language/lines.h"

#include "base/memory.h"
#include "model/language/distributions.h"
#include "model/language/functions.h"
#include "model/language/shorthand.h"
#include "model/language/terms.h"

#define LOGITS "_logit"
#define PROBABILITIES "_probability"

bool line_is_deferred(const Statement *statement) {
    const char *name = statement->target.step.name;
    return statement->is_habit && (strcmp(name, LOGITS) == 0 || strcmp(name, PROBABILITIES) == 0);
}

/* Every new value is worked out before any is stored, so the members of a set change at once. */
static void update_entries(Scope *scope, const Statement *statement, Symbol *symbol) {
    Graph *g = scope->graph;
    Shape shape = NO_SHAPE;
    term_add_sets(scope, &statement->target, &shape);
    OWNED Value *after = NEW(Value, symbol->shape.size);
    memcpy(after, symbol->entries, symbol->shape.size * sizeof *after);
    for (size_t i = 0; i < shape.size && !scope->failed; i++) {
        shape_bind(scope, &shape, i);
        const Value value = term_value(scope, &statement->value);
        OWNED_BY(candidates_free)
        Candidates chosen = term_select(scope, &statement->target, symbol);
        for (size_t k = 0; k < chosen.count; k++) {
            Value *entry = &after[chosen.entries[k]];
            Value next = statement->update ? function_apply(scope, (char[]){statement->update, 0},
                                                            (Value[]){*entry, value}, 2)
                                           : value;
            Node applies = OF_TWO(BOTH, chosen.truths[k], OF(OPPOSITE, chosen.missing));
            if (symbol->kind == SYMBOL_STATE) {
                applies = OF_TWO(BOTH, applies, OF(OPPOSITE, next.missing));
                next.missing = NODE_FALSE;
            }
            *entry = value_select(g, applies, next, *entry);
        }
    }
    shape_bind(scope, &shape, NO_INDEX);
    memcpy(symbol->entries, after, symbol->shape.size * sizeof *after);
}

/* A new value has the indices that it is given, and any other sets that its expression names. */
static void define_value(Scope *scope, const Statement *statement) {
    const Term *target = &statement->target;
    const char *name = target->step.name;
    Shape shape = NO_SHAPE;
    for (size_t i = 0; i < target->step.operand_count && !scope->failed; i++) {
        const size_t set = term_set(scope, &target->operands[i]);
        if (set == NO_INDEX) {
            scope_fail(scope, "%s is new, so its indices must be sets; or declare it as a state",
                       name);
        } else {
            shape_add(scope, &shape, set);
        }
    }
    if (target->step.operand_count == 0) {
        term_add_sets(scope, &statement->value, &shape);
    }
    OWNED Value *values = NEW(Value, shape.size);
    for (size_t entry = 0; entry < shape.size; entry++) {
        shape_bind(scope, &shape, entry);
        values[entry] = term_value(scope, &statement->value);
    }
    shape_bind(scope, &shape, NO_INDEX);
    const Symbol *former = scope_find(scope, name); /* perhaps a parameter or a column */
    const bool is_shown = former ? former->is_shown : *name != '_';
    Symbol *symbol = scope_define(scope, name, SYMBOL_VALUE, shape);
    memcpy(symbol->entries, values, shape.size * sizeof *values);
    symbol->is_shown = is_shown;
}

void line_assign(Scope *scope, const Statement *statement) {
    const Term *target = &statement->target;
    const char *name = target->step.name;
    Symbol *symbol = scope_find(scope, name);
    if (strcmp(name, "choice") == 0 || (symbol && symbol->kind == SYMBOL_SET)) {
        scope_fail(scope, "%s cannot be given a value", name);
    } else if (!symbol && statement->update) {
        scope_fail(scope, "%s has no value to change; declare it: state %s%s = 0", name, name,
                   target->step.operand_count > 0 ? "[arm]" : "");
    } else if (symbol && symbol->kind == SYMBOL_FIXED && statement->update) {
        scope_fail(scope, "%s starts each trial afresh; to have it last, copy it to a state", name);
    } else if (symbol && (symbol->kind == SYMBOL_STATE || statement->update ||
                          (symbol->shape.count > 0 && target->step.operand_count > 0))) {
        update_entries(scope, statement, symbol);
    } else {
        define_value(scope, statement);
    }
}

/* A line with a ~, on its way into the graph. */
typedef struct {
    Scope *scope;
    TrialLines *lines;
    Score *score;
    Value seen;
    Node scored;
    Node unscorable; /* an argument is missing */
} ScoreLine;

static Node argument(ScoreLine *line, Value value) {
    Graph *g = line->scope->graph;
    line->unscorable = OF_TWO(EITHER, line->unscorable, value.missing);
    return value.number;
}

static void forecast(ScoreLine *line, Node node) {
    nodes_add(&line->lines->forecasts,
              value_or_nan(line->scope->graph, (Value){node, line->unscorable}));
}

/* Does the habits' lines for `name`, which stands for `nodes`. */
static void apply_habits(ScoreLine *line, const char *name, Shape shape, Node *nodes) {
    Scope *scope = line->scope;
    const ModelText *text = scope->model->text;
    for (size_t i = 0; i < text->count && line->score->field == scope->model->choice; i++) {
        const Statement *statement = &text->statements[i];
        if (!line_is_deferred(statement) || strcmp(statement->target.step.name, name) != 0) {
            continue;
        }
        Symbol *symbol = scope_define(scope, statement->target.step.name, SYMBOL_VALUE, shape);
        for (size_t k = 0; k < shape.size; k++) {
            symbol->entries[k].number = nodes[k];
        }
        update_entries(scope, statement, symbol);
        for (size_t k = 0; k < shape.size; k++) {
            nodes[k] = symbol->entries[k].number;
        }
        line->lines->took_habits = true;
    }
}

static bool has_habit(const ScoreLine *line, const char *name) {
    const Model *model = line->scope->model;
    bool found = false;
    for (size_t i = 0; i < model->text->count && line->score->field == model->choice; i++) {
        const Statement *statement = &model->text->statements[i];
        found |= line_is_deferred(statement) && strcmp(statement->target.step.name, name) == 0;
    }
    return found;
}

static Shape shape_of_options(ScoreLine *line, const Term *term) {
    Scope *scope = line->scope;
    TrialField *field = &scope->model->fields[line->score->field];
    Shape shape = NO_SHAPE;
    term_add_sets(scope, term, &shape);
    if (shape.count == 0 && field->set != NO_INDEX) { /* it is named only within a sum */
        shape_add(scope, &shape, field->set);
    }
    if (shape.count != 1 || shape.size < 2) {
        scope_fail(scope, "this needs a value for each member of one set of two or more, as "
                          "softmax(beta * q[arm]) has");
    } else if (field->set != NO_INDEX && field->set != shape.sets[0]) {
        scope_fail(scope, "%s is among the members of %s, not of %s", field->name,
                   scope->model->sets[field->set].name, scope->model->sets[shape.sets[0]].name);
    }
    scope->model->fields[line->score->field].set = line->score->set = shape.sets[0];
    return shape;
}

/* These return the probability or density of what was seen. */
static Node score_options(ScoreLine *line, const Term *term) {
    Scope *scope = line->scope;
    const Shape shape = shape_of_options(line, term);
    if (scope->failed) {
        return NODE_ZERO;
    }
    OWNED Node *values = NEW(Node, shape.size);
    OWNED Node *happened = NEW(Node, shape.size);
    OWNED Node *probabilities = NEW(Node, shape.size);
    for (size_t k = 0; k < shape.size; k++) {
        shape_bind(scope, &shape, k);
        values[k] = argument(line, term_value(scope, term));
        happened[k] = values_equal(scope, line->seen, scope->members[shape.sets[0]][k]);
    }
    shape_bind(scope, &shape, NO_INDEX);
    const Observation seen = {shape.size, happened, line->scored};
    Recurrence *recurrence = line->lines->recurrence;
    bool by_weights = true;
    if (line->score->kind == SCORE_SOFTMAX) {
        by_weights = has_habit(line, PROBABILITIES);
        apply_habits(line, LOGITS, shape, values);
        score_softmax(scope->graph, by_weights ? NULL : recurrence, seen, values, probabilities);
        memcpy(values, probabilities, shape.size * sizeof *values);
        apply_habits(line, PROBABILITIES, shape, values);
    }
    if (by_weights) {
        score_categorical(recurrence, seen, values, probabilities);
    }
    for (size_t k = 0; k < shape.size; k++) {
        forecast(line, probabilities[k]);
    }
    return observation_pick(scope->graph, seen, probabilities);
}

static Node score_event(ScoreLine *line, const Term *term) {
    Scope *scope = line->scope;
    Graph *g = scope->graph;
    const Node zero = OF_TWO(EQUAL, line->seen.number, NODE_ZERO);
    const Observation seen = {2, (Node[]){zero, OF(OPPOSITE, zero)}, line->scored};
    Node probabilities[2];
    if (term_calls(term, "logistic") && term->step.operand_count == 1) { /* exact in the tails */
        const Node logits[] = {NODE_ZERO, argument(line, term_value(scope, term->operands))};
        score_softmax(g, line->lines->recurrence, seen, logits, probabilities);
    } else {
        const Node chance = argument(line, term_value(scope, term));
        const Node weights[] = {OF_TWO(SUBTRACT, NODE_ONE, chance), chance};
        score_categorical(line->lines->recurrence, seen, weights, probabilities);
    }
    scope->model->fields[line->score->field].is_binary = true;
    forecast(line, probabilities[1]);
    return observation_pick(g, seen, probabilities);
}

static Node score_number(ScoreLine *line, const Term *terms) {
    const Node mean = argument(line, term_value(line->scope, &terms[0]));
    const Node sd = argument(line, term_value(line->scope, &terms[1]));
    line->scope->model->fields[line->score->field].is_number = true;
    forecast(line, mean);
    forecast(line, sd);
    return score_normal(line->lines->recurrence, line->scored, line->seen.number, mean, sd);
}

static bool find_distribution(Scope *scope, const Term *term, ScoreKind *kind) {
    static const char *const names[] = {"softmax", "categorical", "bernoulli", "normal"};
    for (*kind = 0; *kind < COUNT_OF(names); ++*kind) {
        if (term_calls(term, names[*kind]) &&
            term->step.operand_count == (*kind == SCORE_NORMAL ? 2 : 1)) {
            return true;
        }
    }
    scope_fail(scope, "after ~ comes softmax(X), categorical(P), bernoulli(P) or normal(MEAN, SD)");
    return false;
}

static const Symbol *find_scored_column(Scope *scope, const Term *target) {
    const Model *model = scope->model;
    const Symbol *column = scope_resolve(scope, target->step.name);
    if (column && (column->field == NO_INDEX || target->step.operand_count > 0)) {
        scope_fail(scope, "only a column can be scored, and %s is not one", target->step.name);
    }
    for (size_t i = 0; column && i < model->score_count; i++) {
        if (model->scores[i].field == column->field) {
            scope_fail(scope, "%s is already scored, at %s", column->name, model->scores[i].place);
        }
    }
    if (model->score_count == MAX_SCORES) {
        scope_fail(scope, "a model may score up to %d columns", MAX_SCORES);
    }
    return scope->failed ? NULL : column;
}

/* A model that learns from a trial before it scores it would seem to predict wonderfully. */
static void check_blind(Scope *scope, const TrialLines *lines, const Score *score,
                        const char *name) {
    if (scope->failed) {
        return;
    }
    const Node seen = graph_leaf(scope->graph, OP_INPUT, score->field);
    const Nodes odds = {.count = lines->forecasts.count - score->first_output,
                        .items = lines->forecasts.items + score->first_output};
    OWNED bool *needed = graph_needed(scope->graph, &odds, false);
    if (needed[seen]) {
        scope_fail(scope, "the odds of %s depend on this very %s; score it before learning from it",
                   name, name);
    }
}

void line_score(Scope *scope, const Statement *statement, TrialLines *lines) {
    Graph *g = scope->graph;
    const Symbol *column = find_scored_column(scope, &statement->target);
    ScoreKind kind;
    if (!column || !find_distribution(scope, &statement->value, &kind)) {
        return;
    }
    Score *score = &scope->model->scores[scope->model->score_count++];
    *score = (Score){kind, statement->place, column->field, NO_INDEX, lines->forecasts.count, 0};
    const Value seen = column->entries[0];
    const Node scored = OF_TWO(BOTH, lines->scored, OF(OPPOSITE, seen.missing));
    ScoreLine line = {scope, lines, score, seen, scored, NODE_FALSE};
    Node (*const scorers[])(ScoreLine *, const Term *) = {score_options, score_options, score_event,
                                                          score_number};
    const Node likelihood = scorers[kind](&line, statement->value.operands);

    check_blind(scope, lines, score, column->name);

    /* Passing over such a trial would quietly give this model fewer to explain than its rivals. */
    const Node spoilt = IF(OF_TWO(BOTH, scored, line.unscorable), NUMBER(NAN), NODE_ZERO);
    lines->recurrence->log_part = OF_TWO(ADD, lines->recurrence->log_part, spoilt);
    score->likelihood = lines->forecasts.count;
    line.unscorable = OF_TWO(EITHER, line.unscorable, seen.missing);
    forecast(&line, likelihood);
}
