#include "stream/socket/zeromq.h"

#include "base/memory.h"

ZeroMQ zmq;

#define ZEROMQ_SYMBOL(function) DYNAMIC_SYMBOL(zmq, function),

bool zeromq_load(Error *err) {
    static const DynamicSymbol symbols[] = {ZEROMQ_FUNCTIONS(ZEROMQ_SYMBOL)};
    static bool loaded;
    loaded = loaded || dynamic_load("libzmq.so.5", symbols, COUNT_OF(symbols), err);
    return loaded;
}

bool zeromq_set(void *socket, int option, int value) {
    return zmq.zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}
