#include "monitor/monitor.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "monitor/alarm.h"
#include "monitor/screen.h"
#include "monitor/watcher.h"
#include "monitor/web_server.h"
#include "stream/coroutine.h"
#include "stream/socket/endpoint.h"
#include "stream/socket/settings.h"

enum { MAX_RIGS = 64 };
static const double JUDGE_SECONDS = 0.25;

typedef struct {
    const MonitorSettings *settings;
    Rigs rigs;
    WebServer *web;
    size_t coroutine_count;
    Coroutine *coroutines[MAX_RIGS + 1];
} Monitor;

static bool add_rig(Monitor *monitor, const char *operand, Error *err) {
    const char *equals = strchr(operand, '=');
    if (!equals || equals == operand) {
        return FAIL_USAGE(err, "'%s' is not NAME=ENDPOINT, as in box1=ipc://box1.tap", operand);
    }
    const char *name = intern_bytes(operand, (size_t)(equals - operand));
    for (size_t i = 0; i < monitor->rigs.count; i++) {
        if (monitor->rigs.items[i].name == name) {
            return FAIL_USAGE(err, "two rigs are named '%s'", name);
        }
    }
    Endpoint endpoint;
    if (!endpoint_parse(&endpoint, equals + 1, false, err)) {
        return false;
    }
    endpoint_free(&endpoint);
    const MonitorSettings *settings = monitor->settings;
    monitor->rigs.items[monitor->rigs.count++] = (WatchedRig){
        name, equals + 1, &settings->rules, .draws = settings->port != 0, .since = clock_seconds()};
    return true;
}

static bool start(Monitor *monitor, Error *err) {
    const MonitorSettings *settings = monitor->settings;
    if (settings->rigs.count > MAX_RIGS) {
        return FAIL_USAGE(err, "there are more than the limit of %d rigs", MAX_RIGS);
    }
    monitor->rigs.items = NEW(WatchedRig, settings->rigs.count);
    for (size_t i = 0; i < settings->rigs.count; i++) {
        if (!add_rig(monitor, settings->rigs.items[i], err)) {
            return false;
        }
    }
    if (settings->port != 0) {
        monitor->web = web_server_open((uint16_t)settings->port, &monitor->rigs, err);
        if (!monitor->web) {
            return false;
        }
        monitor->coroutines[monitor->coroutine_count++] =
            coroutine_new(web_server_run, monitor->web);
    }
    for (size_t i = 0; i < monitor->rigs.count; i++) {
        monitor->coroutines[monitor->coroutine_count++] =
            coroutine_new(watch_rig, &monitor->rigs.items[i]);
    }
    return true;
}

static void judge(const Monitor *monitor) {
    for (size_t i = 0; i < monitor->rigs.count; i++) {
        WatchedRig *rig = &monitor->rigs.items[i];
        const RigState former = rig->state;
        rig_judge(rig);
        if (monitor->settings->alarm && rig->state != former &&
            (rig_state_is_fault(rig->state) || rig_state_is_fault(former))) {
            alarm_raise(monitor->settings->alarm, rig, former);
        }
    }
    alarm_collect();
}

/* Gives each coroutine that can run a turn, and returns whether any could go straight on. */
static bool take_turns(const Monitor *monitor) {
    bool busy = false;
    for (size_t i = 0; i < monitor->coroutine_count; i++) {
        if (coroutine_can_run(monitor->coroutines[i])) {
            coroutine_resume(monitor->coroutines[i]);
        }
        busy |= coroutine_can_run(monitor->coroutines[i]);
    }
    return busy;
}

static bool keep_watching(const Monitor *monitor, Error *err) {
    double next_judgement = 0;
    double next_print = 0;
    while (!interrupt_requested()) {
        const bool busy = take_turns(monitor);
        const double now = clock_seconds();
        if (now >= fmin(next_judgement, next_print)) {
            judge(monitor);
            next_judgement = now + JUDGE_SECONDS;
        }
        if (now >= next_print) {
            next_print = now + monitor->settings->every;
            if (!screen_print(&monitor->rigs, err)) {
                return false;
            }
        }
        if (!coroutines_poll(monitor->coroutines, monitor->coroutine_count,
                             busy ? 0 : fmin(next_judgement, next_print), NULL, err)) {
            return false;
        }
    }
    return true;
}

bool monitor_run(const MonitorSettings *settings, Error *err) {
    socket_settings.watches = true;
    Monitor monitor = {settings};
    const bool ok = start(&monitor, err) && keep_watching(&monitor, err);
    for (size_t i = 0; i < monitor.coroutine_count; i++) {
        coroutine_cancel(monitor.coroutines[i]);
        while (!coroutine_finished(monitor.coroutines[i])) {
            coroutine_resume(monitor.coroutines[i]);
        }
        coroutine_free(monitor.coroutines[i]);
    }
    web_server_close(monitor.web);
    for (size_t i = 0; i < monitor.rigs.count; i++) {
        rig_facts_free(&monitor.rigs.items[i].facts);
    }
    free(monitor.rigs.items);
    return ok;
}
