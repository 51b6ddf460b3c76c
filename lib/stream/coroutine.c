#include "stream/coroutine.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <ucontext.h>

/* As large as the main stack. Only the pages that are used take memory. */
enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10 };

struct Coroutine {
    void (*run)(void *context);
    void *context;
    ucontext_t own;
    ucontext_t caller;
    void *stack;
    bool finished;
    bool cancelled;

    bool waits;
    int fd;
    double deadline;
    bool ready;
    bool interrupted; /* it has been woken for Ctrl-C */
};

static _Thread_local Coroutine *current;

static void enter(void) {
    current->run(current->context);
    current->finished = true;
}

Coroutine *coroutine_new(void (*run)(void *context), void *context) {
    Coroutine *coroutine = NEW(Coroutine, 1);
    coroutine->run = run;
    coroutine->context = context;
    getcontext(&coroutine->own);
    coroutine->stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (coroutine->stack == MAP_FAILED || mprotect(coroutine->stack, GUARD_BYTES, PROT_NONE) != 0) {
        memory_exhausted();
    }
    coroutine->own.uc_stack = (stack_t){.ss_sp = coroutine->stack, .ss_size = STACK_BYTES};
    coroutine->own.uc_link = &coroutine->caller;
    makecontext(&coroutine->own, enter, 0);
    return coroutine;
}

void coroutine_free(Coroutine *coroutine) {
    if (coroutine != NULL) {
        munmap(coroutine->stack, STACK_BYTES);
    }
    free(coroutine);
}

void coroutine_resume(Coroutine *coroutine) {
    current = coroutine;
    swapcontext(&coroutine->caller, &coroutine->own);
    current = NULL;
}

bool coroutine_can_run(const Coroutine *coroutine) {
    return !coroutine->waits && !coroutine->finished;
}

bool coroutine_finished(const Coroutine *coroutine) {
    return coroutine->finished;
}

void coroutine_cancel(Coroutine *coroutine) {
    coroutine->cancelled = true;
    coroutine->waits = false;
}

static int milliseconds_until(double deadline) {
    enum { LONGEST = 1000 };
    return (int)fmax(0, fmin(ceil((deadline - clock_seconds()) * 1e3), LONGEST));
}

static bool has_news_of_interrupt(const Coroutine *coroutine) {
    return interrupt_requested() && !coroutine->interrupted;
}

bool coroutines_poll(Coroutine *const *coroutines, size_t count, double deadline, Sender *output,
                     Error *err) {
    OWNED struct pollfd *watched = NEW(struct pollfd, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Coroutine *coroutine = coroutines[i];
        watched[i] = (struct pollfd){.fd = coroutine->waits ? coroutine->fd : -1, .events = POLLIN};
        if (coroutine->waits) {
            deadline = has_news_of_interrupt(coroutine) ? 0 : fmin(deadline, coroutine->deadline);
        }
    }
    watched[count] = output != NULL ? output->watch : (struct pollfd){.fd = -1};
    watched[count].revents = 0;
    if (poll(watched, count + 1, milliseconds_until(deadline)) < 0 && errno != EINTR) {
        return FAIL_SYSTEM(err, "waiting for input");
    }
    const double now = clock_seconds();
    for (size_t i = 0; i < count; i++) {
        Coroutine *coroutine = coroutines[i];
        if (coroutine->waits) {
            coroutine->ready = watched[i].revents != 0;
            coroutine->waits =
                !coroutine->ready && now < coroutine->deadline && !has_news_of_interrupt(coroutine);
            coroutine->interrupted |= !coroutine->waits && interrupt_requested();
        }
    }
    return output == NULL || watched[count].revents == 0 || output->tend(output, err);
}

bool coroutine_is_current(void) {
    return current != NULL;
}

bool coroutine_yield(void) {
    swapcontext(&current->own, &current->caller);
    return !current->cancelled;
}

bool coroutine_wait(int fd, int timeout_ms, bool *ready, Error *err) {
    Coroutine *coroutine = current;
    if (!coroutine->cancelled) {
        coroutine->waits = true;
        coroutine->fd = fd;
        coroutine->deadline = timeout_ms < 0 ? INFINITY : clock_seconds() + timeout_ms / 1e3;
        coroutine_yield();
    }
    *ready = coroutine->ready && !coroutine->cancelled;
    return !coroutine->cancelled || FAIL(err, "cancelled");
}
