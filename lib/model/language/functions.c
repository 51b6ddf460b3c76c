#include "model/language/functions.h"

#include "base/memory.h"
#include "model/language/shorthand.h"

#include <strings.h>

#define MANY SIZE_MAX

Node node_maximum(Graph *g, Node a, Node b) {
    return IF(OF_TWO(LESS, a, b), b, a);
}

Value value_select(Graph *g, Node truth, Value yes, Value no) {
    return (Value){IF(truth, yes.number, no.number), IF(truth, yes.missing, no.missing)};
}

Node value_or_nan(Graph *g, Value value) {
    return IF(value.missing, NUMBER(NAN), value.number);
}

static bool is_known(const Graph *graph, Value value, double *field) {
    const Instruction *formula = &graph->instructions[value.number];
    *field = value.is_known ? field_of_cell(value.cell) : formula->constant;
    return value.is_known || formula->op == OP_CONSTANT;
}

Node values_equal(Scope *scope, Value a, Value b) {
    Graph *g = scope->graph;
    double first;
    double second;
    if (is_known(g, a, &first) && is_known(g, b, &second)) {
        return first == second ? NODE_TRUE : NODE_FALSE;
    }
    /* The later node goes first, so that a == b and b == a are one. */
    return a.number > b.number ? OF_TWO(EQUAL, a.number, b.number)
                               : OF_TWO(EQUAL, b.number, a.number);
}

static Node whole_power(Graph *g, Node base, unsigned exponent) {
    if (exponent == 0) {
        return NODE_ONE;
    }
    const Node root = whole_power(g, base, exponent / 2);
    return OF_TWO(MULTIPLY, OF_TWO(MULTIPLY, root, root), exponent % 2 ? base : NODE_ONE);
}

static Node power(Graph *g, Node a, Node b) {
    const Instruction exponent = g->instructions[b];
    const double size = fabs(exponent.constant);
    if (exponent.op == OP_CONSTANT && size <= 64 && size == floor(size)) {
        const Node product = whole_power(g, a, (unsigned)size);
        return exponent.constant < 0 ? OF_TWO(DIVIDE, NODE_ONE, product) : product;
    }
    const Node usual = OF(EXP, OF_TWO(MULTIPLY, b, OF(LOG, OF(MAGNITUDE, a))));
    const Node half = OF_TWO(MULTIPLY, b, NUMBER(0.5));
    const Node of_negative =
        IF(OF_TWO(EQUAL, b, OF(FLOOR, b)),
           IF(OF_TWO(EQUAL, half, OF(FLOOR, half)), usual, OF(NEGATE, usual)), NUMBER(NAN));
    const Node of_zero =
        IF(OF_TWO(LESS, b, NODE_ZERO), NUMBER(INFINITY), COUNTED(OF_TWO(EQUAL, b, NODE_ZERO)));
    return IF(OF_TWO(LESS, NODE_ZERO, a), usual,
              IF(OF_TWO(EQUAL, a, NODE_ZERO), of_zero, of_negative));
}

static Node logistic(Graph *g, Node a) {
    return OF_TWO(DIVIDE, NODE_ONE, OF_TWO(ADD, NODE_ONE, OF(EXP, OF(NEGATE, a))));
}

static Node log_odds(Graph *g, Node a) {
    return OF(LOG, OF_TWO(DIVIDE, a, OF_TWO(SUBTRACT, NODE_ONE, a)));
}

static Node sign(Graph *g, Node a) {
    return IF(OF_TWO(LESS, a, NODE_ZERO), NUMBER(-1), COUNTED(OF_TWO(LESS, NODE_ZERO, a)));
}

/* Defines a function of numbers by its formula in `a`, and in `b` if it has two operands. */
#define FORMULA(name, formula)                                                                     \
    static Node formula_##name(Graph *g, Node a, Node b) {                                         \
        (void)b;                                                                                   \
        return formula;                                                                            \
    }

FORMULA(modulo, OF_TWO(SUBTRACT, a, OF_TWO(MULTIPLY, b, OF(FLOOR, OF_TWO(DIVIDE, a, b)))))
FORMULA(less, COUNTED(OF_TWO(LESS, a, b)))
FORMULA(at_most, COUNTED(OF_TWO(AT_MOST, a, b)))
FORMULA(greater, COUNTED(OF_TWO(LESS, b, a)))
FORMULA(at_least, COUNTED(OF_TWO(AT_MOST, b, a)))
FORMULA(opposite, COUNTED(OF_TWO(EQUAL, a, NODE_ZERO)))
FORMULA(min, IF(OF_TWO(LESS, b, a), b, a))
FORMULA(sign, sign(g, a))
FORMULA(log2, OF_TWO(DIVIDE, OF(LOG, a), NUMBER(M_LN2)))
FORMULA(log10, OF_TWO(DIVIDE, OF(LOG, a), NUMBER(M_LN10)))
FORMULA(tan, OF_TWO(DIVIDE, OF(SIN, a), OF(COS, a)))
FORMULA(tanh,
        OF_TWO(SUBTRACT, OF_TWO(MULTIPLY, NUMBER(2), logistic(g, OF_TWO(ADD, a, a))), NODE_ONE))
FORMULA(atanh, OF_TWO(MULTIPLY, NUMBER(0.5),
                      log_odds(g, OF_TWO(MULTIPLY, NUMBER(0.5), OF_TWO(ADD, NODE_ONE, a)))))
FORMULA(ceil, OF(NEGATE, OF(FLOOR, OF(NEGATE, a))))
FORMULA(round, OF_TWO(MULTIPLY, sign(g, a), OF(FLOOR, OF_TWO(ADD, OF(MAGNITUDE, a), NUMBER(0.5)))))
FORMULA(logistic, logistic(g, a))
FORMULA(logit, log_odds(g, a))

/* Not missing, and zero or not. */
static Node is_surely(Graph *g, Value value, bool truth) {
    const Node zero = OF_TWO(EQUAL, value.number, NODE_ZERO);
    return OF_TWO(BOTH, OF(OPPOSITE, value.missing), truth ? OF(OPPOSITE, zero) : zero);
}

/* Kleene's logic: one operand that settles the answer outweighs a missing one. */
static Value connect(Graph *g, const Value *values, bool decisive) {
    const Node settled =
        OF_TWO(EITHER, is_surely(g, values[0], decisive), is_surely(g, values[1], decisive));
    const Node missing = OF_TWO(EITHER, values[0].missing, values[1].missing);
    return (Value){COUNTED(decisive ? settled : OF(OPPOSITE, settled)),
                   OF_TWO(BOTH, missing, OF(OPPOSITE, settled))};
}

/* Defines a function by its rule in `values`, of which there are `count`. */
#define RULE(name)                                                                                 \
    static Value rule_##name(__attribute__((unused)) Scope *scope, Graph *g, const Value *values,  \
                             __attribute__((unused)) size_t count)

RULE(both) {
    return connect(g, values, false);
}

RULE(either) {
    return connect(g, values, true);
}

RULE(in) {
    Node found = NODE_FALSE;
    for (size_t i = 1; i < count; i++) {
        const Node equal = values_equal(scope, values[0], values[i]);
        found = OF_TWO(EITHER, found, OF_TWO(BOTH, equal, OF(OPPOSITE, values[i].missing)));
    }
    return (Value){COUNTED(found), values[0].missing};
}

RULE(equal) {
    return (Value){COUNTED(values_equal(scope, values[0], values[1])),
                   OF_TWO(EITHER, values[0].missing, values[1].missing)};
}

RULE(unequal) {
    return (Value){COUNTED(OF(OPPOSITE, values_equal(scope, values[0], values[1]))),
                   OF_TWO(EITHER, values[0].missing, values[1].missing)};
}

RULE(when) {
    const Node unmet = OF(OPPOSITE, is_surely(g, values[1], true));
    return (Value){values[0].number, OF_TWO(EITHER, values[0].missing, unmet)};
}

RULE(choose) {
    Value value = value_select(g, OF_TWO(EQUAL, values[0].number, NODE_ZERO), values[2], values[1]);
    value.missing = OF_TWO(EITHER, values[0].missing, value.missing);
    return value;
}

RULE(missing) {
    return (Value){COUNTED(values[0].missing)};
}

RULE(coalesce) {
    Value value = values[0];
    for (size_t i = 1; i < count; i++) {
        value = (Value){IF(value.missing, values[i].number, value.number),
                        OF_TWO(BOTH, value.missing, values[i].missing)};
    }
    return value;
}

/* Each has an operation, a formula or a rule. The first two take operands from left to right. */
typedef struct {
    const char *name;
    size_t fewest;
    size_t most;
    Node (*formula)(Graph *graph, Node a, Node b);
    Value (*rule)(Scope *scope, Graph *graph, const Value *values, size_t count);
    Op op;
    bool is_partial; /* finite operands may give no number */
} Function;

static const Function functions[] = {
    {"+", 2, MANY, .op = OP_ADD},
    {"-", 2, 2, .op = OP_SUBTRACT},
    {"*", 2, 2, .op = OP_MULTIPLY},
    {"/", 2, 2, .op = OP_DIVIDE, .is_partial = true},
    {"%", 2, 2, .formula = formula_modulo, .is_partial = true},
    {"^", 2, 2, .formula = power, .is_partial = true},
    {"negation", 1, 1, .op = OP_NEGATE},
    {"==", 2, 2, .rule = rule_equal},
    {"!=", 2, 2, .rule = rule_unequal},
    {"in", 2, MANY, .rule = rule_in},
    {"when", 2, 2, .rule = rule_when},
    {"<", 2, 2, .formula = formula_less},
    {"<=", 2, 2, .formula = formula_at_most},
    {">", 2, 2, .formula = formula_greater},
    {">=", 2, 2, .formula = formula_at_least},
    {"and", 2, 2, .rule = rule_both},
    {"or", 2, 2, .rule = rule_either},
    {"not", 1, 1, .formula = formula_opposite},
    {"abs", 1, 1, .op = OP_MAGNITUDE},
    {"sign", 1, 1, .formula = formula_sign},
    {"sqrt", 1, 1, .op = OP_SQRT, .is_partial = true},
    {"exp", 1, 1, .op = OP_EXP},
    {"log", 1, 1, .op = OP_LOG, .is_partial = true},
    {"log2", 1, 1, .formula = formula_log2, .is_partial = true},
    {"log10", 1, 1, .formula = formula_log10, .is_partial = true},
    {"sin", 1, 1, .op = OP_SIN},
    {"cos", 1, 1, .op = OP_COS},
    {"tan", 1, 1, .formula = formula_tan},
    {"atan", 1, 1, .op = OP_ATAN},
    {"tanh", 1, 1, .formula = formula_tanh},
    {"atanh", 1, 1, .formula = formula_atanh, .is_partial = true},
    {"logistic", 1, 1, .formula = formula_logistic},
    {"logit", 1, 1, .formula = formula_logit, .is_partial = true},
    {"floor", 1, 1, .op = OP_FLOOR},
    {"ceil", 1, 1, .formula = formula_ceil},
    {"round", 1, 1, .formula = formula_round},
    {"min", 1, MANY, .formula = formula_min},
    {"max", 1, MANY, .formula = node_maximum},
    {"if", 3, 3, .rule = rule_choose},
    {"missing", 1, 1, .rule = rule_missing},
    {"coalesce", 2, MANY, .rule = rule_coalesce},
};

static Node apply_once(Graph *g, const Function *function, Node a, Node b) {
    if (function->formula) {
        return function->formula(g, a, b);
    }
    return function->most == 1 ? graph_unary(g, function->op, a)
                               : graph_binary(g, function->op, a, b);
}

/* A failure such as log(0) in the data is a missing value. One that depends on a parameter must
 * not be, or a fit could escape a trial by way of it. */
static Value apply_to_numbers(Graph *g, const Function *function, const Value *values,
                              size_t count) {
    Value value = {values[0].number, values[0].missing};
    if (function->most == 1) {
        value.number = apply_once(g, function, value.number, NODE_ZERO);
    }
    for (size_t i = 1; i < count; i++) {
        value.number = apply_once(g, function, value.number, values[i].number);
        value.missing = OF_TWO(EITHER, value.missing, values[i].missing);
    }
    if (function->is_partial && graph_is_data(g, value.number)) {
        const Node finite = OF_TWO(LESS, OF(MAGNITUDE, value.number), NUMBER(INFINITY));
        return (Value){IF(finite, value.number, NODE_ZERO),
                       OF_TWO(EITHER, value.missing, OF(OPPOSITE, finite))};
    }
    return value;
}

static const Function *find_function(const char *name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcasecmp(functions[i].name, name) == 0) {
            return &functions[i];
        }
    }
    return NULL;
}

bool function_exists(const char *name) {
    return find_function(name) != NULL;
}

Value function_apply(Scope *scope, const char *name, const Value *operands, size_t count) {
    const Function *function = find_function(name);
    if (!function) {
        if (function_named(name) || operator_named(name)) {
            scope_fail(scope, "a model cannot use %s; make a column with derive first", name);
        }
        scope_fail(scope, "no function %s; peck-models(7) lists them", name);
    } else if (count < function->fewest || count > function->most) {
        scope_fail(scope, "too %s arguments for %s", count < function->fewest ? "few" : "many",
                   name);
    } else if (scope_spend(scope, count)) {
        return function->rule ? function->rule(scope, scope->graph, operands, count)
                              : apply_to_numbers(scope->graph, function, operands, count);
    }
    return (Value){0};
}
