#include "formats/wait.h"

#include "base/clock.h"
#include "cli/report.h"
#include "stream/wait.h"

static const double HINT_SECONDS = 5;

bool live_wait(Outlet *const *outlet, int fd, int timeout_ms, bool *ready, Error *err) {
    Outlet *open = outlet != NULL ? *outlet : NULL;
    return (open == NULL || outlet_flush(open, err)) &&
           link_wait(fd, timeout_ms < WAIT_MS ? timeout_ms : WAIT_MS,
                     open != NULL ? outlet_sender(open) : NULL, ready, err);
}

void live_hint(const char *name, double since, bool *given) {
    if (!*given && clock_seconds() - since > HINT_SECONDS) {
        report_line("waiting for %s", name);
        *given = true;
    }
}
