/* Coroutines, with which one thread reads several sources at once. Code on a coroutine is written
 * as if it blocked: where link_wait would, the coroutine gives way instead. Main thread only. */
#pragma once

#include "stream/link.h"

typedef struct Coroutine Coroutine;

/* It starts at its first coroutine_resume. */
Coroutine *coroutine_new(void (*run)(void *context), void *context);
/* For one that has finished. Accepts NULL. */
void coroutine_free(Coroutine *coroutine);

/* Runs it until it yields, waits or finishes. */
void coroutine_resume(Coroutine *coroutine);
/* False while it waits, until coroutines_poll finds the wait over, and once it has finished. */
bool coroutine_can_run(const Coroutine *coroutine);
bool coroutine_finished(const Coroutine *coroutine);
/* Makes its present wait, and every later one, fail. */
void coroutine_cancel(Coroutine *coroutine);

/* Waits until one of the waiting coroutines can run, a signal comes or clock_seconds reaches
 * `deadline`, tending `output`, which may be NULL. */
CHECKED bool coroutines_poll(Coroutine *const *coroutines, size_t count, double deadline,
                             Sender *output, Error *err);

/* These are for code that runs on a coroutine, which the first tells on any thread. */
bool coroutine_is_current(void);
/* False once the coroutine has been cancelled. */
bool coroutine_yield(void);
/* As link_wait. */
CHECKED bool coroutine_wait(int fd, int timeout_ms, bool *ready, Error *err);
