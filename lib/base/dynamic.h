/* Heavy libraries are loaded when first needed, so that other runs do not pay for them.
 *
 *     static struct { DYNAMIC_FIELD(zmq_bind); } zmq;
 *     const DynamicSymbol symbols[] = {DYNAMIC_SYMBOL(zmq, zmq_bind)};
 */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const char *name;
    void *slot; /* the address of the pointer to fill in */
} DynamicSymbol;

#define DYNAMIC_FIELD(symbol) __typeof__(&(symbol)) symbol
#define DYNAMIC_SYMBOL(table, symbol)                                                              \
    { #symbol, &(table).symbol }

CHECKED bool dynamic_load(const char *library, const DynamicSymbol *symbols, size_t count,
                          Error *err);
