/* Short names, for writing formulas. Each needs a graph `g` in reach. */
#pragma once

#include "model/code/graph.h"

#define NUMBER(x) graph_constant(g, x)
#define OF(op, a) graph_unary(g, OP_##op, a)
#define OF_TWO(op, a, b) graph_binary(g, OP_##op, a, b)
#define IF(truth, yes, no) graph_select(g, truth, yes, no)
#define COUNTED(truth) IF(truth, NODE_ONE, NODE_ZERO)
