/* Background threads, and wakeups with which one thread wakes another from poll(). */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <signal.h>

/* Keeps every signal from this thread, until signals_release is given what this returned. */
sigset_t signals_hold(void);
void signals_release(const sigset_t *former);

/* The thread takes no signals, so that Ctrl-C always interrupts the main one. */
CHECKED bool thread_start(pthread_t *thread, void *(*run)(void *), void *context, Error *err);

/* A wakeup is a descriptor that can be read from when it is rung until it is silenced. */
CHECKED bool wakeup_open(int *wakeup, Error *err);
void wakeup_send(int wakeup);
void wakeup_clear(int wakeup);
