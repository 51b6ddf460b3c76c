/* libzmq, loaded when an endpoint is first used. Its functions are called through `zmq`. */
#pragma once

#include "base/dynamic.h"

#include <zmq.h>

#define ZEROMQ_SYMBOLS(X)                                                                          \
    X(zmq_bind)                                                                                    \
    X(zmq_close)                                                                                   \
    X(zmq_connect)                                                                                 \
    X(zmq_ctx_new)                                                                                 \
    X(zmq_ctx_term)                                                                                \
    X(zmq_curve_keypair)                                                                           \
    X(zmq_curve_public)                                                                            \
    X(zmq_disconnect)                                                                              \
    X(zmq_getsockopt)                                                                              \
    X(zmq_msg_close)                                                                               \
    X(zmq_msg_data)                                                                                \
    X(zmq_msg_init)                                                                                \
    X(zmq_msg_init_data)                                                                           \
    X(zmq_msg_more)                                                                                \
    X(zmq_msg_recv)                                                                                \
    X(zmq_msg_send)                                                                                \
    X(zmq_msg_size)                                                                                \
    X(zmq_poll)                                                                                    \
    X(zmq_recv)                                                                                    \
    X(zmq_send)                                                                                    \
    X(zmq_setsockopt)                                                                              \
    X(zmq_socket)                                                                                  \
    X(zmq_socket_monitor)                                                                          \
    X(zmq_strerror)                                                                                \
    X(zmq_z85_encode)

typedef struct {
    ZEROMQ_SYMBOLS(DYNAMIC_FIELD)
} ZeroMQ;

extern ZeroMQ zmq;

/* Comes before any use of `zmq`, on the main thread. */
CHECKED bool zeromq_load(Error *err);

/* Sets an option whose value is an int. */
CHECKED bool zeromq_set(void *socket, int option, int value);
