#include "model/language/distributions.h"

#include "base/memory.h"
#include "model/language/functions.h"
#include "model/language/shorthand.h"

#include <math.h>

static void add_pair(Nodes *pairs, Node weight, Node x) {
    nodes_add(pairs, weight);
    nodes_add(pairs, x);
}

static void add_log_part(Recurrence *recurrence, Node part) {
    Graph *g = &recurrence->graph;
    recurrence->log_part = OF_TWO(ADD, recurrence->log_part, part);
}

static void add_divisor(Recurrence *recurrence, Node divisor, size_t greatest) {
    Graph *g = &recurrence->graph;
    recurrence->divisor = OF_TWO(MULTIPLY, recurrence->divisor, divisor);
    recurrence->greatest_divisor *= (double)greatest;
}

Node observation_pick(Graph *g, Observation seen, const Node *nodes) {
    Node node = nodes[seen.count - 1];
    for (size_t k = seen.count - 1; k-- > 0;) {
        node = IF(seen.happened[k], nodes[k], node);
    }
    return node;
}

/* a - b, for two logits of one form: beta q1 - beta q0 becomes beta (q1 - q0), which is both
 * quicker and more exact. */
static Node difference(Graph *g, Node a, Node b, int depth) {
    const Instruction first = g->instructions[a];
    const Instruction second = g->instructions[b];
    const Node *left = first.operands;
    const Node *right = second.operands;
    if (a != b && depth > 0 && first.op == second.op) {
        if (first.op == OP_ADD || first.op == OP_SUBTRACT) {
            const Node one = difference(g, left[0], right[0], depth - 1);
            return graph_binary(g, first.op, one, difference(g, left[1], right[1], depth - 1));
        }
        for (size_t i = 0; first.op == OP_MULTIPLY && i < 2; i++) {
            if (left[i] == right[i]) {
                return OF_TWO(MULTIPLY, left[i], difference(g, left[!i], right[!i], depth - 1));
            }
        }
    }
    return OF_TWO(SUBTRACT, a, b);
}

enum { DIFFERENCE_DEPTH = 8 };

/* Two things need one exponential: e = exp(-|x|), where x is the second's lead. */
static void score_pair(Graph *g, Recurrence *recurrence, Observation seen, const Node *logits,
                       Node *probabilities) {
    const Node x = difference(g, logits[1], logits[0], DIFFERENCE_DEPTH);
    const Node e = OF(DECAY, x);
    const Node greater = OF_TWO(DIVIDE, NODE_ONE, OF_TWO(ADD, NODE_ONE, e));
    const Node lesser = OF_TWO(MULTIPLY, e, greater);
    probabilities[0] = IF(OF_TWO(LESS, x, NODE_ZERO), greater, lesser);
    probabilities[1] = IF(OF_TWO(LESS, x, NODE_ZERO), lesser, greater);
    if (!recurrence) {
        return;
    }
    const Node side = IF(seen.happened[0], NUMBER(-1), NODE_ONE);
    const Node lead = OF_TWO(MULTIPLY, side, x);
    const Node behind = OF_TWO(LESS, lead, NODE_ZERO);
    add_log_part(recurrence, IF(seen.scored, IF(behind, lead, NODE_ZERO), NODE_ZERO));
    add_divisor(recurrence, IF(seen.scored, OF_TWO(ADD, NODE_ONE, e), NODE_ONE), 2);
    add_pair(&recurrence->slopes,
             IF(seen.scored, OF_TWO(MULTIPLY, side, IF(behind, greater, lesser)), NODE_ZERO), x);
    add_pair(&recurrence->spreads, IF(seen.scored, OF_TWO(MULTIPLY, greater, lesser), NODE_ZERO),
             x);
}

void score_softmax(Graph *g, Recurrence *recurrence, Observation seen, const Node *logits,
                   Node *probabilities) {
    if (seen.count == 2) {
        score_pair(g, recurrence, seen, logits, probabilities);
        return;
    }
    OWNED Node *leads = NEW(Node, seen.count); /* over the first */
    Node top = NODE_ZERO;
    Node total = NODE_ZERO;
    for (size_t k = 1; k < seen.count; k++) {
        leads[k] = difference(g, logits[k], logits[0], DIFFERENCE_DEPTH);
        top = node_maximum(g, top, leads[k]);
    }
    for (size_t k = 0; k < seen.count; k++) {
        probabilities[k] = OF(DECAY, OF_TWO(SUBTRACT, top, leads[k]));
        total = OF_TWO(ADD, total, probabilities[k]);
    }
    Node mean = NODE_ZERO;
    for (size_t k = 0; k < seen.count; k++) {
        probabilities[k] = OF_TWO(MULTIPLY, probabilities[k], OF_TWO(DIVIDE, NODE_ONE, total));
        mean = OF_TWO(ADD, mean, OF_TWO(MULTIPLY, OF(HOLD, probabilities[k]), leads[k]));
    }
    if (!recurrence) {
        return;
    }
    const Node chosen = observation_pick(g, seen, leads);
    add_log_part(recurrence, IF(seen.scored, OF_TWO(SUBTRACT, chosen, top), NODE_ZERO));
    add_divisor(recurrence, IF(seen.scored, total, NODE_ONE), seen.count);
    add_pair(&recurrence->slopes, COUNTED(seen.scored), OF_TWO(SUBTRACT, chosen, mean));
    for (size_t k = 0; k < seen.count; k++) {
        add_pair(&recurrence->spreads, IF(seen.scored, probabilities[k], NODE_ZERO),
                 OF_TWO(SUBTRACT, leads[k], mean));
    }
}

/* 1 / x on a scored trial, and otherwise 0. */
static Node weight_of(Graph *g, Node scored, Node x) {
    return IF(OF_TWO(BOTH, scored, OF_TWO(LESS, NODE_ZERO, x)), OF_TWO(DIVIDE, NODE_ONE, x),
              NODE_ZERO);
}

void score_categorical(Recurrence *recurrence, Observation seen, const Node *weights,
                       Node *probabilities) {
    Graph *g = &recurrence->graph;
    Node total = NODE_ZERO;
    Node negative = NODE_FALSE;
    for (size_t k = 0; k < seen.count; k++) {
        total = OF_TWO(ADD, total, weights[k]);
        negative = OF_TWO(EITHER, negative, OF_TWO(LESS, weights[k], NODE_ZERO));
    }
    const Node share = IF(negative, NUMBER(NAN), OF_TWO(DIVIDE, NODE_ONE, total));
    for (size_t k = 0; k < seen.count; k++) {
        probabilities[k] = OF_TWO(MULTIPLY, weights[k], share);
    }
    const Node chosen = observation_pick(g, seen, probabilities);
    add_log_part(recurrence, IF(seen.scored, OF(LOG, chosen), NODE_ZERO));
    add_pair(&recurrence->slopes, weight_of(g, seen.scored, chosen), chosen);
    if (seen.count == 2) {
        const Node variance = OF_TWO(MULTIPLY, probabilities[0], probabilities[1]);
        add_pair(&recurrence->spreads, weight_of(g, seen.scored, variance), chosen);
    }
    for (size_t k = 0; seen.count > 2 && k < seen.count; k++) {
        add_pair(&recurrence->spreads, weight_of(g, seen.scored, probabilities[k]),
                 probabilities[k]);
    }
}

Node score_normal(Recurrence *recurrence, Node scored, Node value, Node mean, Node sd) {
    Graph *g = &recurrence->graph;
    const Node per_sd = weight_of(g, scored, sd);
    const Node z = OF_TWO(MULTIPLY, OF_TWO(SUBTRACT, value, mean), OF_TWO(DIVIDE, NODE_ONE, sd));
    const Node square = OF_TWO(MULTIPLY, z, z);
    const Node log_density = OF_TWO(SUBTRACT, OF_TWO(MULTIPLY, NUMBER(-0.5), square),
                                    OF(LOG, OF_TWO(MULTIPLY, NUMBER(sqrt(2 * M_PI)), sd)));
    const Node precision = OF_TWO(MULTIPLY, per_sd, per_sd);
    add_log_part(recurrence, IF(scored, log_density, NODE_ZERO));
    add_pair(&recurrence->slopes, IF(scored, OF_TWO(MULTIPLY, z, per_sd), NODE_ZERO), mean);
    add_pair(&recurrence->slopes,
             IF(scored, OF_TWO(MULTIPLY, OF_TWO(SUBTRACT, square, NODE_ONE), per_sd), NODE_ZERO),
             sd);
    add_pair(&recurrence->spreads, precision, mean);
    add_pair(&recurrence->spreads, OF_TWO(ADD, precision, precision), sd);
    return OF(EXP, log_density);
}
