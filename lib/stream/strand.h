/* Coroutines, with which one thread reads several sources at once. Code on a strand is written as
 * if it blocked: where link_wait would, the strand gives way instead. Main thread only. */
#pragma once

#include "stream/link.h"

typedef struct Strand Strand;

/* It starts at its first strand_resume. */
Strand *strand_new(void (*run)(void *context), void *context);
/* For one that has finished. Accepts NULL. */
void strand_free(Strand *strand);

/* Runs it until it yields, waits or finishes. */
void strand_resume(Strand *strand);
/* False while it waits, until strands_poll finds the wait over, and once it has finished. */
bool strand_can_run(const Strand *strand);
bool strand_finished(const Strand *strand);
/* Makes its present wait, and every later one, fail. */
void strand_cancel(Strand *strand);

/* Waits until one of the waiting strands can run, a signal comes or clock_seconds reaches
 * `deadline`, tending `output`, which may be NULL. */
CHECKED bool strands_poll(Strand *const *strands, size_t count, double deadline, Sender *output,
                          Error *err);

/* These are for code that runs on a strand, which the first tells on any thread. */
bool strand_is_current(void);
/* False once the strand has been cancelled. */
bool strand_yield(void);
/* As link_wait. */
CHECKED bool strand_wait(int fd, int timeout_ms, bool *ready, Error *err);
