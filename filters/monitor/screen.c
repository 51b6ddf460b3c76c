#include "monitor/screen.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/output.h"

#include <poll.h>
#include <time.h>
#include <unistd.h>

static const struct {
    const char *heading;
    double scale;
    int decimals;
} columns[FIGURE_COUNT] = {
    [FIGURE_SAMPLE_AGE] = {"sample/s", 1, 1}, [FIGURE_TRIAL_AGE] = {"trial/s", 1, 0},
    [FIGURE_DELAY] = {"delay/ms", 1e3, 0},    [FIGURE_GAPS] = {"gaps", 1, 0},
    [FIGURE_BAD_CHANNELS] = {"bad", 1, 0},    [FIGURE_DISK_FREE] = {"disk/GB", 1e-9, 1},
    [FIGURE_TRIALS] = {"trials", 1, 0},       [FIGURE_ACCURACY] = {"right/%", 100, 0},
};

enum { STATE_WIDTH = 12 };

static void add_rig(Buffer *text, const WatchedRig *rig, int name_width, bool terminal) {
    const bool red = terminal && rig_state_is_fault(rig->state);
    OWNED char *name = strdup(rig->name);
    text_disarm(name);
    buffer_printf(text, "%-*s %s%-*s%s", name_width, name, red ? "\033[1;31m" : "", STATE_WIDTH,
                  rig_state_name(rig->state), red ? "\033[m" : "");
    const RigFigures figures = rig_figures(rig);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        const int width = (int)strlen(columns[i].heading);
        const double value = figures.items[i].value * columns[i].scale;
        if (isnan(value)) {
            buffer_printf(text, " %*s", width, "-");
        } else {
            buffer_printf(text, " %*.*f", width, columns[i].decimals, value);
        }
    }
    buffer_printf(text, "%s%s\n", *rig->detail ? "  " : "", rig->detail);
}

static void add_heading(Buffer *text, int name_width) {
    char clock[sizeof "23:59:59"];
    const time_t now = time(NULL);
    struct tm local;
    strftime(clock, sizeof clock, "%T", localtime_r(&now, &local));
    buffer_printf(text, "%-*s %-*s", name_width, "rig", STATE_WIDTH, "state");
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        buffer_printf(text, " %s", columns[i].heading);
    }
    buffer_printf(text, "  at %s\n", clock);
}

bool screen_print(const Rigs *rigs, Error *err) {
    if (poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, 0) <= 0) {
        return true;
    }
    const bool terminal = isatty(STDOUT_FILENO);
    size_t name_width = strlen("rig");
    for (size_t i = 0; i < rigs->count; i++) {
        name_width = size_max(name_width, strlen(rigs->items[i].name));
    }
    OWNED_BY(buffer_free) Buffer text = {0};
    buffer_add_text(&text, terminal ? "\033[H\033[J" : "");
    add_heading(&text, (int)name_width);
    for (size_t i = 0; i < rigs->count; i++) {
        add_rig(&text, &rigs->items[i], (int)name_width, terminal);
    }
    Output output = {.name = "standard output", .fd = STDOUT_FILENO};
    return output_write(&output, text.bytes, text.size, err);
}
