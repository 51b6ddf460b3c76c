#include "base/parallel.h"

#include "base/scalar.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_THREADS = 256 };

typedef struct {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} Work;

size_t parallel_threads(void) {
    const char *setting = getenv("PECK_THREADS");
    long count = setting ? strtol(setting, NULL, 10) : 0;
    cpu_set_t cpus;
    if (count < 1 && sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
        count = CPU_COUNT(&cpus);
    }
    return count < 1 ? 1 : size_min((size_t)count, MAX_THREADS);
}

static void *take_jobs(void *argument) {
    Work *work = argument;
    for (size_t index = work->next++; index < work->count; index = work->next++) {
        work->job(work->context, index);
    }
    return NULL;
}

void parallel_for(size_t count, void (*job)(void *context, size_t index), void *context) {
    Work work = {.job = job, .context = context, .count = count};
    pthread_t threads[MAX_THREADS];
    size_t wanted = count > 1 ? size_min(parallel_threads(), count) - 1 : 0;
    size_t started = 0;
    /* The caller works too, so a thread that cannot be had only costs time. */
    while (started < wanted && pthread_create(&threads[started], NULL, take_jobs, &work) == 0) {
        started++;
    }
    take_jobs(&work);
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
}
