/* Background threads, and bells with which one thread wakes another from poll(). */
#pragma once

#include "base/error.h"

#include <pthread.h>

/* The thread takes no signals, so that Ctrl-C always interrupts the main one. */
CHECKED bool thread_start(pthread_t *thread, void *(*run)(void *), void *context, Error *err);

/* A bell is a descriptor that can be read from when it is rung until it is silenced. */
CHECKED bool bell_open(int *bell, Error *err);
void bell_ring(int bell);
void bell_silence(int bell);
