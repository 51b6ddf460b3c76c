#include "stream/socket/zeromq.h"

ZeroMQ zmq;

bool zeromq_load(Error *err) {
    return DYNAMIC_LOAD(zmq, ZEROMQ_SYMBOLS, ZEROMQ_LIBRARY, err);
}

bool zeromq_set(void *socket, int option, int value) {
    return zmq.zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}
