#include "monitor/alarm.h"

#include "base/memory.h"
#include "cli/report.h"

#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_RUNNING = 128 };

static size_t running;

static void add_variable(char **variables, size_t *count, const char *name, const char *value) {
    if (asprintf(&variables[*count], "PECK_%s=%s", name, value) < 0) {
        memory_exhausted();
    }
    for (char *letter = variables[(*count)++]; *letter != '='; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
}

/* Returns how many were added. */
static size_t add_facts(char **variables, const WatchedRig *rig, RigState former) {
    size_t count = 0;
    add_variable(variables, &count, "rig", rig->name);
    add_variable(variables, &count, "state", rig_state_name(rig->state));
    add_variable(variables, &count, "former_state", rig_state_name(former));
    add_variable(variables, &count, "detail", rig->detail);
    const RigFigures figures = rig_figures(rig);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        char digits[NUMBER_TEXT_SIZE];
        const double rounded = round(figures.items[i].value * 1e3) / 1e3;
        add_variable(variables, &count, figures.items[i].name, cell_text(rounded, digits));
    }
    return count;
}

static int spawn_shell(const char *command, char *const *variables) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    /* This program ignores SIGPIPE, which the command's own pipelines rely on. */
    posix_spawnattr_t attributes;
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    OWNED char *script = strdup(command);
    char *const arguments[] = {(char[]){"sh"}, (char[]){"-c"}, script, NULL};
    const int failure = posix_spawn(NULL, "/bin/sh", &actions, &attributes, arguments, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

void alarm_raise(const char *command, const WatchedRig *rig, RigState former) {
    enum { FACT_COUNT = 4 + FIGURE_COUNT };
    if (running == MAX_RUNNING) {
        WARN("no alarm for %s, since %d earlier ones have not finished", rig->name, MAX_RUNNING);
        return;
    }
    size_t inherited = 0;
    while (environ[inherited]) {
        inherited++;
    }
    OWNED char **variables = NEW(char *, inherited + FACT_COUNT + 1);
    memcpy(variables, environ, inherited * sizeof *variables);
    const size_t added = add_facts(variables + inherited, rig, former);
    const int failure = spawn_shell(command, variables);
    if (failure != 0) {
        WARN("cannot run --alarm: %s", strerror(failure));
    }
    running += failure == 0;
    for (size_t i = 0; i < added; i++) {
        free(variables[inherited + i]);
    }
}

void alarm_collect(void) {
    for (int status; running > 0 && waitpid(-1, &status, WNOHANG) > 0; running--) {
        if (status != 0) {
            WARN("the --alarm command failed");
        }
    }
}
