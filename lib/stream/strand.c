#include "stream/strand.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <ucontext.h>

/* As large as the main stack. Only the pages that are used take memory. */
enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10 };

struct Strand {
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

static _Thread_local Strand *current;

static void enter(void) {
    current->run(current->context);
    current->finished = true;
}

Strand *strand_new(void (*run)(void *context), void *context) {
    Strand *strand = NEW(Strand, 1);
    strand->run = run;
    strand->context = context;
    getcontext(&strand->own);
    strand->stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (strand->stack == MAP_FAILED || mprotect(strand->stack, GUARD_BYTES, PROT_NONE) != 0) {
        memory_exhausted();
    }
    strand->own.uc_stack = (stack_t){.ss_sp = strand->stack, .ss_size = STACK_BYTES};
    strand->own.uc_link = &strand->caller;
    makecontext(&strand->own, enter, 0);
    return strand;
}

void strand_free(Strand *strand) {
    if (strand != NULL) {
        munmap(strand->stack, STACK_BYTES);
    }
    free(strand);
}

void strand_resume(Strand *strand) {
    current = strand;
    swapcontext(&strand->caller, &strand->own);
    current = NULL;
}

bool strand_can_run(const Strand *strand) {
    return !strand->waits && !strand->finished;
}

bool strand_finished(const Strand *strand) {
    return strand->finished;
}

void strand_cancel(Strand *strand) {
    strand->cancelled = true;
    strand->waits = false;
}

static int milliseconds_until(double deadline) {
    enum { LONGEST = 1000 };
    return (int)fmax(0, fmin(ceil((deadline - clock_seconds()) * 1e3), LONGEST));
}

static bool has_news_of_interrupt(const Strand *strand) {
    return interrupt_requested() && !strand->interrupted;
}

bool strands_poll(Strand *const *strands, size_t count, double deadline, Sender *output,
                  Error *err) {
    OWNED struct pollfd *watched = NEW(struct pollfd, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Strand *strand = strands[i];
        watched[i] = (struct pollfd){.fd = strand->waits ? strand->fd : -1, .events = POLLIN};
        if (strand->waits) {
            deadline = has_news_of_interrupt(strand) ? 0 : fmin(deadline, strand->deadline);
        }
    }
    watched[count] = output != NULL ? output->watch : (struct pollfd){.fd = -1};
    watched[count].revents = 0;
    if (poll(watched, count + 1, milliseconds_until(deadline)) < 0 && errno != EINTR) {
        return FAIL_SYSTEM(err, "waiting for input");
    }
    const double now = clock_seconds();
    for (size_t i = 0; i < count; i++) {
        Strand *strand = strands[i];
        if (strand->waits) {
            strand->ready = watched[i].revents != 0;
            strand->waits =
                !strand->ready && now < strand->deadline && !has_news_of_interrupt(strand);
            strand->interrupted |= !strand->waits && interrupt_requested();
        }
    }
    return output == NULL || watched[count].revents == 0 || output->tend(output, err);
}

bool strand_is_current(void) {
    return current != NULL;
}

bool strand_yield(void) {
    swapcontext(&current->own, &current->caller);
    return !current->cancelled;
}

bool strand_wait(int fd, int timeout_ms, bool *ready, Error *err) {
    Strand *strand = current;
    if (!strand->cancelled) {
        strand->waits = true;
        strand->fd = fd;
        strand->deadline = timeout_ms < 0 ? INFINITY : clock_seconds() + timeout_ms / 1e3;
        strand_yield();
    }
    *ready = strand->ready && !strand->cancelled;
    return !strand->cancelled || FAIL(err, "cancelled");
}
