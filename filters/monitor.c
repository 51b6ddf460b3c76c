/* monitor: one line for each rig, in a terminal or a browser, and an alarm when one goes wrong. */
#include "monitor/monitor.h"
#include "stream/program.h"

static MonitorSettings settings;

static const Option options[] = {
    {NULL, "NAME=ENDPOINT", "a rig, and the tap or spooled output to watch it on",
     .each = &settings.rigs, .required = true},
    {"http", "PORT", "also serve a web page, on localhost only", .integer = &settings.port,
     .min = 1, .max = 65535},
    {"alarm", "COMMAND", "a shell command to run when a rig goes wrong or recovers",
     .text = &settings.alarm},
    {"accuracy", "EXPR", "what makes a trial right, if not the column correct or reward",
     .text = &settings.rules.accuracy},
    {"silence", "S", "a signal that stops or lags for this long is a fault", .initial = "3",
     .number = &settings.rules.silence, .positive = true},
    {"idle", "S", "so is this long without a trial", .number = &settings.rules.idle,
     .positive = true},
    {"every", "S", "how often the lines are printed", .initial = "1", .number = &settings.every,
     .min = 0.1, .max = 86400},
    {0},
};

static bool run(Stage *stage, const void *steps, Error *err) {
    (void)stage;
    return monitor_run(steps, err);
}

int main(int argc, char **argv) {
    static const Usage usage = {"monitor", "show the state of live rigs", options};
    return program_main(&(Program){.usage = &usage, .run = run, .steps = &settings}, &(Stage){0},
                        argc, argv);
}
