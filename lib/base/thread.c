#include "base/thread.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

bool thread_start(pthread_t *thread, void *(*run)(void *), void *context, Error *err) {
    sigset_t all;
    sigset_t former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    int failure = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    errno = failure;
    return failure == 0 || FAIL_SYSTEM(err, "cannot start a thread");
}

bool bell_open(int *bell, Error *err) {
    *bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return *bell >= 0 || FAIL_SYSTEM(err, "cannot open an event descriptor");
}

void bell_ring(int bell) {
    eventfd_write(bell, 1);
}

void bell_silence(int bell) {
    eventfd_t rings;
    eventfd_read(bell, &rings);
}
