/* simulate: the user's task or the papers', with the ground truth beside the data. */
#include "base/memory.h"
#include "simulate/tasks.h"

int main(int argc, char **argv) {
    static const Usage usage = {.name = "simulate", .summary = "make data whose truth is known"};
    static const Source *const tasks[] = {&simulate_bandit, &simulate_task, &simulate_drift,
                                          &simulate_conditioning};
    return source_choose_main(&usage, tasks, COUNT_OF(tasks), argc, argv);
}
