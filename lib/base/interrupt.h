/* Ctrl-C and termination. The first SIGINT only sets a flag, so that a pipeline can wind down in
 * order. A second one, SIGTERM or SIGHUP removes unfinished files and ends the process. */
#pragma once

#include <stdbool.h>

/* Also ignores SIGPIPE and SIGXFSZ, so that both arrive as errors from write(). */
void interrupt_watch(void);
bool interrupt_requested(void);
/* A signal that ends the program first rings this wakeup, or none for -1, and leaves its thread a
 * moment to tell readers. interrupt_fatal_signal is then the signal's number, and before then 0. */
void interrupt_wake_before_exit(int wakeup);
int interrupt_fatal_signal(void);

/* A file to remove if the process is ended early. `path` must live until it is forgotten. */
void interrupt_remember_file(const char *path);
void interrupt_forget_file(const char *path);
void interrupt_remove_files(void);
