/* The operators and functions of expressions, as nodes of a graph. They treat missing values as
 * derive(1) does. */
#pragma once

#include "model/language/scope.h"

bool function_exists(const char *name);
Value function_apply(Scope *scope, const char *name, const Value *operands, size_t count);

/* Whether two values are equal, whatever their `missing` says. */
Node values_equal(Scope *scope, Value a, Value b);
Value value_select(Graph *graph, Node truth, Value yes, Value no);
/* The number, or NAN where it is missing. */
Node value_or_nan(Graph *graph, Value value);
Node node_maximum(Graph *graph, Node a, Node b);
