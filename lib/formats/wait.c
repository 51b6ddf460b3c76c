#include "formats/wait.h"

#include "base/clock.h"
#include "cli/report.h"
#include "stream/wait.h"

static const double HINT_SECONDS = 5;

static double waking;
static struct {
    const char *name; /* NULL until there have been any */
    double time;      /* clock_seconds */
    bool missed;      /* their absence has been reported */
} samples;

void live_note_samples(const char *name) {
    if (samples.missed) {
        report_line("%s is giving samples again", name);
    }
    samples.name = name;
    samples.time = clock_seconds();
    samples.missed = false;
}

double live_take_waking(void) {
    const double taken = waking;
    waking = 0;
    return taken;
}

bool live_wait(Outlet *const *outlet, int fd, int timeout_ms, bool *ready, Error *err) {
    Outlet *open = outlet != NULL ? *outlet : NULL;
    timeout_ms = timeout_ms < WAIT_MS ? timeout_ms : WAIT_MS;
    /* A wait that outlasts its time was stalled, and what came meanwhile has grown old. */
    const double latest = clock_calendar() + timeout_ms / 1e3;
    const bool waited =
        (open == NULL || outlet_flush(open, err)) &&
        link_wait(fd, timeout_ms, open != NULL ? outlet_sender(open) : NULL, ready, err);
    const double now = clock_calendar();
    waking = fmin(now, latest);
    if (waited && !*ready && samples.name != NULL && !samples.missed &&
        clock_seconds() - samples.time - (now - waking) > HINT_SECONDS) {
        WARN("%s has given no samples for %g s", samples.name, HINT_SECONDS);
        samples.missed = true;
    }
    return waited;
}

void live_hint(const char *name, double since, bool *given) {
    if (!*given && clock_seconds() - since > HINT_SECONDS) {
        report_line("waiting for %s", name);
        *given = true;
    }
}
