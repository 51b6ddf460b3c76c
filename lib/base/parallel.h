/* Independent jobs spread over threads. */
#pragma once

#include <stddef.h>

/* PECK_THREADS when set, and otherwise the number of CPUs that this process may use. */
size_t parallel_threads(void);

/* Calls job(context, i) once for each i below `count`, and returns when all are done. A job writes
 * only its own results, so that they do not depend on the number of threads. */
void parallel_for(size_t count, void (*job)(void *context, size_t index), void *context);
