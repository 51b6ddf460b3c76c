#include "base/interrupt.h"

#include "base/memory.h"
#include "base/thread.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool requested;
static const char *_Atomic unfinished[16];

void interrupt_remove_files(void) {
    for (size_t i = 0; i < COUNT_OF(unfinished); i++) {
        const char *path = unfinished[i];
        if (path) {
            unlink(path);
        }
    }
}

static atomic_int farewell_wakeup = -1;
static atomic_int fatal_signal;

static void on_signal(int number) {
    static const struct timespec farewell_time = {.tv_nsec = 200000000};
    if (number == SIGINT && !atomic_exchange(&requested, true)) {
        return;
    }
    fatal_signal = number;
    if (farewell_wakeup >= 0) {
        wakeup_send(farewell_wakeup);
        nanosleep(&farewell_time, NULL);
    }
    interrupt_remove_files();
    signal(number, SIG_DFL);
    raise(number);
}

void interrupt_watch(void) {
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        /* What nohup or the shell has set to be ignored stays so. */
        struct sigaction former;
        if (sigaction(numbers[i], NULL, &former) == 0 && former.sa_handler != SIG_IGN) {
            sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
        }
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool interrupt_requested(void) {
    return requested;
}

void interrupt_wake_before_exit(int wakeup) {
    farewell_wakeup = wakeup;
}

int interrupt_fatal_signal(void) {
    return fatal_signal;
}

static void replace(const char *former, const char *path) {
    for (size_t i = 0; i < COUNT_OF(unfinished); i++) {
        if (unfinished[i] == former) {
            unfinished[i] = path;
            return;
        }
    }
}

void interrupt_remember_file(const char *path) {
    replace(NULL, path);
}

void interrupt_forget_file(const char *path) {
    replace(path, NULL);
}
