/* Heavy libraries are loaded when first needed, so that other runs do not pay for them.
 *
 *     #define ZEROMQ_SYMBOLS(X) X(zmq_bind) X(zmq_close)
 *     static struct { ZEROMQ_SYMBOLS(DYNAMIC_FIELD) } zmq;
 *     ... DYNAMIC_LOAD(zmq, ZEROMQ_SYMBOLS, ZEROMQ_LIBRARY, err) ... zmq.zmq_close(socket);
 */
#pragma once

#include "base/error.h"

#include <stddef.h>

#define DYNAMIC_FIELD(symbol) __typeof__(symbol)(*(symbol));
/* In two steps, since a library's header may define the name as a macro for its versioned symbol.
 */
#define DYNAMIC_NAME(symbol) DYNAMIC_QUOTE(symbol),
#define DYNAMIC_QUOTE(symbol) #symbol

/* Fills in a structure that has a DYNAMIC_FIELD for each symbol, unless it is already filled. */
#define DYNAMIC_LOAD(table, SYMBOLS, library, err)                                                 \
    dynamic_load(&(table), (const char *const[]){SYMBOLS(DYNAMIC_NAME) NULL}, library, err)

CHECKED bool dynamic_load(void *table, const char *const *symbols, const char *library, Error *err);
