#include "base/thread.h"

#include <errno.h>
#include <sys/eventfd.h>

sigset_t signals_hold(void) {
    sigset_t all;
    sigset_t former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    return former;
}

void signals_release(const sigset_t *former) {
    pthread_sigmask(SIG_SETMASK, former, NULL);
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *context, Error *err) {
    const sigset_t former = signals_hold();
    int failure = pthread_create(thread, NULL, run, context);
    signals_release(&former);
    errno = failure;
    return failure == 0 || FAIL_SYSTEM(err, "cannot start a thread");
}

bool wakeup_open(int *wakeup, Error *err) {
    *wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return *wakeup >= 0 || FAIL_SYSTEM(err, "cannot open an event descriptor");
}

void wakeup_send(int wakeup) {
    eventfd_write(wakeup, 1);
}

void wakeup_clear(int wakeup) {
    eventfd_t rings;
    eventfd_read(wakeup, &rings);
}
