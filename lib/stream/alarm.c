#include "stream/alarm.h"

#include "base/memory.h"

#include <sys/timerfd.h>
#include <unistd.h>

/* Whatever its transport, a waiting inlet tends its output. This output is a timer. */
struct Alarm {
    Sender sender;
    Outlet *outlet;
    bool (*ring)(void *context, Error *err);
    void *context;
};

static bool discard(Sender *sender, struct iovec *parts, size_t count, Error *err) {
    (void)sender, (void)parts, (void)count, (void)err;
    return true;
}

static bool tend(Sender *sender, Error *err) {
    const Alarm *alarm = (Alarm *)sender;
    uint64_t times;
    return read(sender->watch.fd, &times, sizeof times) < 0 || alarm->ring(alarm->context, err);
}

static bool release(Sender *sender, bool complete, Error *err) {
    (void)complete, (void)err;
    close(sender->watch.fd);
    free(sender);
    return true;
}

Alarm *alarm_new(Inlet *inlet, bool (*ring)(void *context, Error *err), void *context, Error *err) {
    int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (timer < 0) {
        error_set_system(err, "making a timer");
        return NULL;
    }
    Alarm *alarm = NEW(Alarm, 1);
    *alarm =
        (Alarm){{.write = discard, .watch = {timer, POLLIN, 0}, .tend = tend, .close = release},
                .ring = ring,
                .context = context};
    alarm->outlet = outlet_new(&alarm->sender, &(Opening){.main = ""});
    inlet_serve(inlet, alarm->outlet);
    return alarm;
}

void alarm_set(Alarm *alarm, double due) {
    struct itimerspec when = {.it_value = {(time_t)due, (long)(fmod(due, 1) * 1e9)}};
    timerfd_settime(alarm->sender.watch.fd, TFD_TIMER_ABSTIME, &when, NULL);
}

void alarm_free(Alarm *alarm) {
    if (alarm) {
        outlet_abort(alarm->outlet, "");
    }
}
